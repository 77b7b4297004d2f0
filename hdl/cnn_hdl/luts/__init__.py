"""Small networks of 4-input LUTs for Life-like rules."""

from cnn_hdl.luts.network import Lut, RuleNetwork
from cnn_hdl.luts.plain import plain_network
from cnn_hdl.luts.prune import pruned
from cnn_model.rule import Rule

__all__ = ["Lut", "RuleNetwork", "network_for"]


def network_for(rule: Rule) -> RuleNetwork:
    return pruned(plain_network(rule))
