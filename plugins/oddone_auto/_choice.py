"""How `auto` turns the shape of the data into a recipe."""

from typing import Any

from oddone.contracts import Profile

_MANY_ROWS = 20_000


def auto(profile: Profile) -> dict[str, Any]:
    """Chooses and blends detectors to suit the data's columns, size and labels."""
    recipe: dict[str, Any] = {}
    if profile.baskets:
        recipe["encode"] = {"adjust_length": not profile.even_length}
        recipe["compressor"] = {"use": "slim", "max_rows": 50_000}
    else:
        recipe["boundary"] = {"use": "nndd"}
        if profile.anomalies:
            recipe["membership"] = {"use": "kernel-lof"}
    if profile.rows > _MANY_ROWS:
        recipe["calibrate"] = {"holdout": round(min(0.2, 10_000 / profile.rows), 4)}
    return recipe
