# SPDX-License-Identifier: GPL-2.0-only
"""usage: with-debuginfod.py DIRECTORY COMMAND...

Runs COMMAND against a server on loopback that has the directory's programs.
"""
import http.server
import os
import pathlib
import re
import subprocess
import sys
import threading

programs = {}
for path in pathlib.Path(sys.argv[1]).iterdir():
    notes = subprocess.check_output(["readelf", "-n", path], text=True)
    programs[f"/buildid/{re.search(r'Build ID: (.*)', notes)[1]}/executable"] = path.read_bytes()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        body = programs.get(self.path, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
sys.exit(subprocess.call(sys.argv[2:], env=os.environ | {
    "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}",
    "DEBUGINFOD_CACHE_PATH": os.path.abspath("debuginfod-cache"),
    "no_proxy": "127.0.0.1",
}))
