"""The border study: the same random boards under several boundaries."""

from cnn_model.studies.planning import study
from cnn_model.studies.results import Study

__all__ = ["Study", "study"]
