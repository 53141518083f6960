"""The models: each says how to compute its output h(x), and the gradient of h."""

from app.engine.models.affine import Affine
from app.engine.models.base import Model
from app.engine.models.formula import Formula
from app.engine.models.network import Network

__all__ = ["Affine", "Formula", "Model", "Network"]
