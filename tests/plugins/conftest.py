import copy

import pytest

from ergmkit.registry import default_registry


@pytest.fixture(autouse=True)
def _forget_registrations(monkeypatch):
    for catalog in default_registry().catalogs:
        claims = {name: copy.copy(packages) for name, packages in catalog.claims.items()}
        monkeypatch.setattr(catalog, "claims", claims)
