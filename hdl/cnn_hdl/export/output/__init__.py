"""Writing into a folder that may hold the user's own files, and earlier designs."""

from cnn_hdl.export.output.folder import OutputFolder

__all__ = ["OutputFolder"]
