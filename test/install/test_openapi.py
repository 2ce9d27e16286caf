"""docs/openapi.yaml says what the route table and a running node say."""

import re

import yaml

from support.elements import reading, total
from support.program import ROOT, wesp
from support.routes import route_table

API = yaml.safe_load((ROOT / "docs/openapi.yaml").read_text())
TYPES = {"object": dict, "array": list, "string": str, "integer": int, "boolean": bool}


def resolve(part):
    if "$ref" not in part:
        return part
    _, components, kind, name = part["$ref"].split("/")
    return API[components][kind][name]


def operations():
    for path, item in API["paths"].items():
        for method in item.keys() - {"parameters"}:
            listed = item.get("parameters", []) + item[method].get("parameters", [])
            yield method.upper(), path, [resolve(parameter) for parameter in listed]


def names(parameters, place):
    return {parameter["name"] for parameter in parameters if parameter["in"] == place}


def routes():
    return {(method, path): set(parameters.split()) - {"access_token"}  # a security scheme
            for method, path, parameters in route_table()}


def test_the_routes_and_their_parameters_are_those_of_the_table():
    described = {(method, re.sub(r"\{\w+\}", "*", path)): names(parameters, "query")
                 for method, path, parameters in operations()}
    assert described.keys() == routes().keys()
    for route, parameters in routes().items():
        assert parameters in ({"*"}, described[route]), route


def test_each_variable_of_a_path_is_declared():
    for _, path, parameters in operations():
        assert names(parameters, "path") == set(re.findall(r"\{(\w+)\}", path)), path


def test_the_version_is_that_of_the_binary():
    assert wesp("--version").stdout.split() == ["wesp", API["info"]["version"]]


def check_value(value, schema):
    schema = resolve(schema)
    assert isinstance(value, TYPES[schema["type"]]) and value in schema.get("enum", [value])
    if "properties" in schema:
        assert set(schema["required"]) <= value.keys() <= schema["properties"].keys()
        for key in value:
            check_value(value[key], schema["properties"][key])
    for item in value if "items" in schema else []:
        check_value(item, schema["items"])


def test_a_node_answers_as_described(node, web):
    def call(method, path, body=None, status=200, name="in", id="", **options):
        reply = node.request(method, path.format(name=name, id=id, position=0), body, status,
                             **options)
        responses = API["paths"][path][method.lower()]["responses"]
        response = resolve(responses["default" if status >= 400 else str(status)])
        if reply.content:
            content = response["content"][reply.headers["Content-Type"].partition(";")[0]]
            if "schema" in content:
                check_value(reply.json(), content["schema"])
        return reply

    call("PUT", "/streams/{name}", status=201)
    call("POST", "/streams/{name}", reading(0, 1))
    call("PUT", "/graphs/{name}", "<a:a> <a:b> 1 .", 201)
    call("PUT", "/queries/{name}", "SELECT", 400, name="q")
    call("PUT", "/queries/{name}", total(), 201, name="q")
    call("POST", "/queries/{name}", "action=pause", name="q")
    observer = call("POST", "/queries/{name}", web.url, 201, name="q").json()["id"].split("/")[-1]
    call("POST", "/sparql", {"query": "ASK {}"})
    call("GET", "/streams/{name}/shapes", status=404)
    for path in ["/", "/streams", "/streams/{name}", "/streams/{name}/elements",
                 "/streams/{name}/elements/{position}", "/streams/{name}/rejects",
                 "/streams/{name}/ldes", "/graphs/{name}", "/sparql", "/metrics", "/healthz"]:
        call("GET", path)
    for path in filter(lambda path: path.startswith("/queries"), API["paths"]):
        call("GET", path, name="q", id=observer)
    call("DELETE", "/queries/{name}/observers/{id}", status=204, name="q", id=observer)
    call("DELETE", "/queries/{name}", status=204, name="q")
    call("DELETE", "/graphs/{name}", status=204)
    call("DELETE", "/streams/{name}", status=204)
