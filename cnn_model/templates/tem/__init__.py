"""Import the `.tem` files of the SZTAKI template library."""

from cnn_model.templates.tem.reading import read_tem

__all__ = ["read_tem"]
