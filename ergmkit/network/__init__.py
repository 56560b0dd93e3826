"""Networks with their attributes, and the ways in and out of them."""

from ergmkit.network import datasets
from ergmkit.network.covariates import DyadCovariate, PairValues
from ergmkit.network.document import network_from_document, network_hash, network_to_document
from ergmkit.network.network import Attribute, Network
from ergmkit.network.read import PATH_KEYS, as_network, read_network

__all__ = [
    "PATH_KEYS",
    "Attribute",
    "DyadCovariate",
    "Network",
    "PairValues",
    "as_network",
    "datasets",
    "network_from_document",
    "network_hash",
    "network_to_document",
    "read_network",
]
