from hashlib import sha256

import pytest

from support.elements import EX

CONFIG = f"""
graphs: {{depots: {{file: depots.ttl}}, open: {{file: open.ttl}}}}
streams:
  in: {{lateness: 0s}}
  secretstream: {{}}
  notices: {{}}
users:
  ops: {{token: ops-token, admin: true}}
  anonymous: {{read: [notices]}}
  feeder: {{token: feeder-token, write: [in, graphs/open], rate: 20/s}}
  north:
    token: north-token
    read: {{open: all, in: "PREFIX : <{EX}> ?o :sensor ?s . ?s :depot :north"}}
  south:  # the token is south-token
    token: sha256:SOUTH
    read: {{in: "?o <{EX}sensor> <{EX}b>"}}
    query: none
"""


@pytest.fixture
def guarded(start_node):
    """A node with users, at which a request is the admin's unless it says otherwise."""
    node = start_node(CONFIG.replace("SOUTH", sha256(b"south-token").hexdigest()), {
        "depots.ttl": f"@prefix : <{EX}>. :a :depot :north . :secretsensor :depot :south ."
                      ":decoy :sensor :a .",
        "open.ttl": f"<{EX}a> <{EX}label> 'open' ."})
    node.http.headers["Authorization"] = "Bearer ops-token"
    return node
