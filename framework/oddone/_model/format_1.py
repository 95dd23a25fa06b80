"""Reads model format 1, by turning its JSON into that of format 2. It names no class.

Format 1 had no tags, so a record's type is told from its place and its keys. The numbers here are
those with which release 1 scored. They belong to its files, and must never be tuned.
"""

from typing import Any, TypeAlias

import numpy as np

from oddone._model.records import Arrays

Node: TypeAlias = dict[str, Any]


def upgrade(manifest: Node, arrays: Arrays) -> Node:
    """The model's tree. Any array that format 1 lacked is added to `arrays`."""
    state, decision = manifest["state"], manifest["decision"]
    plugins = [
        [[one["kind"], one["name"]], [one["distribution"], one["version"]]]
        for one in manifest["plugins"]
    ]
    detectors = [
        _tagged("detector", one, members=[_member(member, arrays) for member in one["members"]])
        for one in state["scorer"]["detectors"]
    ]
    return _tagged(
        "model",
        {key: state[key] for key in ("rows", "anomalies", "suspect_labels", "seed", "notes")},
        recipe=None,
        origin=_tagged(
            "origin",
            {},
            day=None,
            data=None,
            oddone=manifest["oddone"],
            plugins={"$pairs": plugins},
        ),
        schema=_schema(state["schema"]),
        blend=_tagged("blend", {}, detectors=detectors),
        usual=_tagged("usual", state["usual"], rows=_rows(state["usual"]["rows"])),
        held_out=_tagged(
            "held-out",
            {},
            normal=state["normal_scores"],
            anomalous=state["anomaly_scores"],
            known=_rows(state["known"]),
            known_scores=state["known_scores"],
        ),
        threshold=decision["threshold"],
        threshold_notes=decision["notes"],
    )


def _tagged(tag: str, node: Node, /, **changes: Any) -> Node:
    return {"$type": tag, **node, **changes}


def _schema(node: Node) -> Node:
    if node["baskets"]:
        long_form = [column["name"] for column in node["columns"]]
        return _tagged("basket-schema", {}, items=node["items"], long_form=long_form)
    return _tagged(
        "table-schema",
        {},
        columns=[_tagged("column", one, cycles=["weekday"], utc=True) for one in node["columns"]],
    )


def _rows(node: Node) -> Node:
    return _tagged("cells" if "values" in node else "baskets", node)


def _member(node: Node, arrays: Arrays) -> Node:
    if "boundary" in node:
        encoder = _features(node["encoder"], arrays)
        return _tagged("member", {}, kind="boundary", encoder=encoder, record=node["boundary"])
    encoder, trend = (
        _items(node["encoder"]),
        node["trend"] and _tagged("length-trend", node["trend"]),
    )
    return _tagged(
        "member", {}, kind="compressor", encoder=encoder, record=node["code"], trend=trend
    )


def _span(node: Node | None) -> Node | None:
    return node and _tagged("span", node)


def _items(node: Node) -> Node:
    if "columns" not in node:
        return _tagged("basket-items", node)
    columns = [_tagged("column-items", one, span=_span(one["span"])) for one in node["columns"]]
    for column in columns:
        column["reading"] = "weekday" if column.pop("dated") else "category"
    return _tagged("table-items", {}, columns=columns, unseen_bits=1.0, tail=10.0)


def _features(node: Node, arrays: Arrays) -> Node:
    if "columns" not in node:
        return _tagged("basket-features", node, novelty=3.0)
    columns = [
        _tagged(
            "level-features",
            one,
            dates=_span(one["dates"]),
            reading="weekday" if one["dates"] else "category",
        )
        if "slots" in one
        else _tagged("number-feature", one)
        for one in node["columns"]
    ]
    arrays.append(np.arange(len(columns)))
    places = {"$array": len(arrays) - 1}
    return _tagged("table-features", {}, columns=columns, places=places, novelty=3.0)
