"""The compiled core: graph, chain, design rows and enumeration."""
