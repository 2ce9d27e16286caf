"""Workers that share a NATS, and comparing what they report with what one node does."""

import json
import time

from support.program import wait_for


class Cluster:
    def __init__(self, nats, start_node, config, files):
        self.nats, self.workers = nats, []
        self.start_node = lambda: start_node(f"cluster: {nats.url}\n{config}", files)

    def add_worker(self):
        self.workers.append(self.start_node())
        return self.workers[-1]

    def holder(self, name):
        """The worker that holds a stream, once it has for two renewals of the leases."""
        def holders():
            return [worker for worker in self.workers if worker.metric("held", name)]

        def settled():
            before = holders()
            time.sleep(1.1)
            return len(before) == 1 and before == holders() and before[0]
        return wait_for(settled)

    def follower(self, name):
        holder = self.holder(name)
        return next(worker for worker in self.workers if worker is not holder)

    def lose(self, worker):
        worker.kill()
        self.workers.remove(worker)


def reports_of(node, name, until):
    """Each report's time and rows, in a form that does not depend on who made them."""
    def has_passed():
        assert node.status(name)["status"] != "stopped", node.status(name)
        return (node.metric("watermark_seconds", name) or 0) >= until.timestamp()
    wait_for(has_passed, 40)

    def rows(element):
        for node in element["@graph"]:
            subject = node.pop("@id", "_:")
            pairs = sorted((key.rpartition("#")[2], json.dumps(value))
                           for key, values in node.items()
                           for value in (values if isinstance(values, list) else [values]))
            yield from [("", pairs)] if subject.startswith("_:") else (
                (subject, [pair]) for pair in pairs)
    return [(element["prov:generatedAtTime"], sorted(rows(element)))
            for element in node.elements(name)]
