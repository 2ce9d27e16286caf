import pytest


@pytest.fixture
def source(node):
    """A node with a stream `in`, whose watermark is its latest timestamp."""
    node.put("/streams/in", '{"lateness": "0s"}')
    return node
