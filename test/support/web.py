"""Somebody else's web server, on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self)
        answer = self.server.routes.get(self.path.partition("?")[0], 404)
        answer = answer(self) if callable(answer) else answer
        if answer is None:
            return
        self.send_response(answer if isinstance(answer, int) else 200)
        text, media_type = answer if isinstance(answer, tuple) else (answer, "application/json")
        self.send_header("Content-Type", media_type)
        self.end_headers()
        self.wfile.write(b"" if isinstance(text, int) else text.encode())

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


class Web(ThreadingHTTPServer):
    """A route is a status, JSON text, a text and its media type, or a function that gives one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes, self.requests = {}, []
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()
