import pytest

from faults.nats import Nats
from support.cluster import Cluster


@pytest.fixture
def start_cluster(tmp_path, running, start_node):
    """Starts NATS, and workers that all have the same configuration."""
    def start(workers=2, config="", files=None, servers=1, settings=""):
        running.append(Nats(tmp_path / f"nats{len(running)}", servers, settings))
        cluster = Cluster(running[-1], start_node, config, files)
        for _ in range(workers):
            cluster.add_worker()
        return cluster
    return start


@pytest.fixture
def cluster(start_cluster):
    """Two workers with a stream `in`, whose watermark is its latest timestamp."""
    cluster = start_cluster()
    cluster.workers[0].put("/streams/in", '{"lateness": "0s"}')
    return cluster
