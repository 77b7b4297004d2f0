"""The border study: the same random boards under several boundaries."""

from cnn_model.studies.outputs import Study
from cnn_model.studies.planning import study

__all__ = ["Study", "study"]
