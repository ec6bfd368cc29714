"""A loopback server that follows GitHub's documented REST API, as far as kernelgate uses it."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

from harness import Case

BOT = "github-actions[bot]"
TOKEN = "test-token-value"


class FakeGitHub:
    def __init__(self):
        self.comments, self.statuses, self.requests, self.pulls = [], [], [], {}
        self.issues = []
        self.login = None  # A workflow's token has none.
        self.read_only = False
        self.may_set_status = True
        self.faults = []
        self.next_id = 2**33
        github = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, content, headers = github.handle(self, json.loads(body or "null"))
                data = json.dumps(content).encode()
                self.send_response(status)
                for name, value in {"Content-Length": len(data), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_POST = do_PATCH = answer

            def log_message(self, *_):
                pass

        self.server = HTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}/api/v3"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def add_comment(self, body, login=BOT):
        self.next_id += 1
        self.comments.append({"id": self.next_id, "body": body, "user": login and {"login": login},
                              "html_url": f"https://example.invalid/{self.next_id}"})
        return self.comments[-1]

    def add_issue(self, title, body, login=BOT):
        number = 100 + len(self.issues)
        self.issues.append({"number": number, "title": title, "body": body, "state": "open",
                            "user": {"login": login}, "html_url": f"https://example.invalid/issues/{number}"})
        return self.issues[-1]

    def add_pull(self, number, sha, repository="o/r", branch="topic"):
        head = {"sha": sha, "ref": branch, "repo": {"full_name": repository}}
        self.pulls[number] = {"number": number, "head": head}

    def fail_once(self, method, status, headers=(), message="", after_doing_it=False):
        """Applies to the next such request about comments or issues."""
        self.faults.append((method, (status, {"message": message}, dict(headers)), after_doing_it))

    def writes(self):
        return [method for method, _ in self.requests if method != "GET"]

    def handle(self, request, body):
        url = urlsplit(request.path)
        self.requests.append((request.command, request.path))
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}, {}
        if not request.headers["User-Agent"] or not request.headers["X-GitHub-Api-Version"]:
            return 400, {"message": "A header is missing"}, {}
        path = re.sub("^/api/v3(/repos/o/r|/repositories/1)?", "", url.path)
        if self.faults and self.faults[0][0] == request.command and path.startswith("/issues"):
            _, answer, after_doing_it = self.faults.pop(0)
            if after_doing_it:
                self.route(request.command, path, parse_qs(url.query), body)
            return answer
        return self.route(request.command, path, parse_qs(url.query), body)

    def route(self, method, path, query, body):
        forbidden = 403, {"message": "Resource not accessible by integration"}, {}
        number = int((re.findall(r"\d+", path) or [0])[0])
        if method != "GET" and self.read_only:
            return forbidden
        if body and len(body.get("body", "").encode()) > 65536:
            return 422, {"message": "Validation Failed"}, {}
        if path == "/user":
            return (200, {"login": self.login}, {}) if self.login else forbidden
        if path == "/issues/7/comments":
            if method == "GET":
                return self.page(self.comments, path, query)
            return 201, self.add_comment(body["body"], self.login or BOT), {}
        for comment in self.comments:
            if method == "PATCH" and path == f"/issues/comments/{comment['id']}":
                comment["body"] = body["body"]
                return 200, comment, {}
        if path == "/issues" and method == "POST":
            return 201, self.add_issue(body["title"], body["body"], self.login or BOT), {}
        if path == "/issues":
            return self.page([issue for issue in self.issues
                              if query.get("state", ["open"])[0] in ("all", issue["state"])], path, query)
        for issue in self.issues:
            if method == "PATCH" and path == f"/issues/{issue['number']}":
                issue.update(body)
                return 200, issue, {}
        if path.startswith("/statuses/") and not self.may_set_status:
            return *forbidden[:2], {"X-Accepted-GitHub-Permissions": "statuses=write"}
        if path.startswith("/statuses/") and len(body["description"]) <= 140:
            self.statuses.append({"sha": path.split("/")[-1], **body})
            return 201, body, {}
        if path == "/pulls":
            def label(head):
                return f"{head['repo']['full_name'].split('/')[0]}:{head['ref']}"
            return 200, [pull for pull in self.pulls.values()
                         if query.get("head") in (None, [label(pull["head"])])], {}
        if path == f"/pulls/{number}" and number in self.pulls:
            return 200, self.pulls[number], {}
        return 404, {"message": "Not Found"}, {}

    def page(self, items, path, query):
        size, page = int(query.get("per_page", [30])[0]), int(query.get("page", [1])[0])
        others = urlencode({key: value for key, value in query.items() if key != "page"}, doseq=True)
        link = f"{self.url}/repositories/1{path}?{others}&page="
        more = {"link": f'<{link}1>; rel="first", <{link}{page + 1}>; rel="next"'}
        return 200, items[(page - 1) * size:page * size], more if page * size < len(items) else {}


class GitHubCase(Case):
    def setUp(self):
        super().setUp()
        self.github = FakeGitHub()
        self.addCleanup(self.github.close)
        self.env.update(GITHUB_API_URL=self.github.url, GITHUB_TOKEN=TOKEN, GITHUB_REPOSITORY="o/r")

    def report(self, workloads=({"id": "w", "status": "pass"},), verdict="pass", **more):
        return self.write("report.json", json.dumps(
            {"schema": 1, "verdict": verdict, "target": "cpu", "workloads": workloads, **more}))

    def comment(self, *arguments, code=0):
        return self.gate("comment", "report.json", "--pr", 7, *arguments, code=code)
