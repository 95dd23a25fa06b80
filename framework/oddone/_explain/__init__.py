"""Why a row is odd, and what would clear it."""

from oddone._explain.explainer import Explainer
from oddone._explain.records import Explanation

__all__ = ["Explainer", "Explanation"]
