"""Reads networks, among them the data sets that plugins offer."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Mapping
from typing import Any

from ergmkit import network
from ergmkit.options import check_keys
from ergmkit.registry import HOST, default_registry


@functools.wraps(network.read_network)
def read_network(*arguments: Any, **keys: Any) -> network.Network:
    check_keys(keys, inspect.signature(network.read_network).parameters)
    choice = keys.get("dataset")
    name = choice.get("name") if isinstance(choice, Mapping) else choice
    if isinstance(name, str) and set(default_registry().datasets.claims.get(name, ())) - {HOST}:
        keys["dataset"] = default_registry().datasets.create(choice)
    return network.read_network(*arguments, **keys)
