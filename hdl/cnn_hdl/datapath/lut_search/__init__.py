"""Small networks of 4-input LUTs for Life-like rules."""

from cnn_hdl.datapath.lut_search import search, store
from cnn_hdl.datapath.lut_search.network import Lut, RuleNetwork
from cnn_hdl.datapath.lut_search.plain import plain_network
from cnn_hdl.datapath.lut_search.prune import pruned
from cnn_hdl.datapath.lut_search.truth import implements
from cnn_model.language.rule import Rule

__all__ = ["Lut", "RuleNetwork", "network_for"]


def network_for(rule: Rule) -> RuleNetwork:
    """A network that has been checked against the rule's whole truth table."""
    cached = store.load(rule)
    if cached and implements(cached, rule):
        return cached
    network = pruned(search.cheapest_network(rule) or plain_network(rule))
    if not implements(network, rule):
        raise AssertionError(f"the network made for {rule} does not compute it")
    store.save(rule, network)
    return network
