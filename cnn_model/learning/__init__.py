"""Learning a template from pictures, in the hardware's own arithmetic."""

from cnn_model.learning.learner import learn
from cnn_model.learning.result import Learned

__all__ = ["Learned", "learn"]
