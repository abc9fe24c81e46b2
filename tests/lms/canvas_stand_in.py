"""A stand-in for Canvas on loopback, after its controllers' source, with a file store apart."""

import json
import re
import threading
from collections import defaultdict
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qs, urlencode, urlsplit

TOKEN = "7~only-the-stand-in-takes-this"
DUE = "2027-03-05T17:00:00Z"
ASSIGNMENT = "/api/v1/courses/1/assignments/2"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(self.path)
        self.route = f"{self.command} {url.path}"
        self.fields = parse_qs(url.query or self.body.decode(errors="replace"))
        reply = self.server.serve(self)
        if reply is None:
            self.close_connection = True
            return
        status, content, headers = (*reply, {})[:3]
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = answer

    def log_message(self, *_):
        pass


def listening(serve):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.serve, server.url = serve, f"http://127.0.0.1:{server.server_port}"
    server.handle_error = lambda *_: None  # a client that was killed
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    return server


class StandIn:
    """`fault(request, act)` stands before each request. None for an answer drops the line."""

    def __init__(self):
        self.settings = {"name": "Homework", "published": True, "points_possible": 20.0}
        self.users, self.rows, self.files, self.late_policy = {}, {}, {}, None
        self.comments, self.comments_go_to_the_first_member = defaultdict(list), False
        self.requests, self.tokens_at_the_store = [], []
        self.fault = lambda request, act: act()
        self._ids, self._lock = count(9000), threading.RLock()
        self._api, self.store = listening(self._serve), listening(self._serve_files)
        self.url = self._api.url
        self.address = f"{self.url}/courses/1/assignments/2"

    def close(self):
        for server in (self._api, self.store):
            server.shutdown()
            server.server_close()

    def enrol(self, user, name, **fields):
        self.users[user] = {"id": user, "sortable_name": name, "login_id": f"s{user}"}
        anonymous = f"{'aA'[user % 2]}{user // 2:04}"
        self.rows[user] = {"user_id": user, "anonymous_id": anonymous, "cached_due_date": DUE}
        self.rows[user] |= {"entered_score": None, "group": {"id": None, "name": None}} | fields

    def hand_in(self, users, files, time="2027-03-05T12:00:00Z", group=None):
        attachments = []
        for name, content in files.items():
            self.files[number := next(self._ids)] = content.encode()
            url = f"{self.url}/files/{number}/download?verifier=key"
            attachments.append({"id": number, "display_name": name, "url": url, "size": 9})
        for user in users:
            row = self.rows[user]
            row |= {"attachments": attachments, "submitted_at": time}
            row |= {"attempt": row.get("attempt", 0) + 1}
            row |= {"group": {"id": group, "name": f"Team {group}"}} if group else {}

    def seen_by(self, user):
        """The mark, and each comment with its pages."""
        return self._shown(self.rows[user], False)["score"], [
            (comment["comment"], [self.files[n].decode() for n in comment["files"]])
            for comment in self.comments[user]
        ]

    def _shown(self, row, anonymous, include=()):
        overdue = row.get("submitted_at", "") > row["cached_due_date"]
        late = overdue and row.get("late_policy_status") not in ("none", "extended")
        deducted = 5 * (late and bool(self.late_policy))
        score = row["entered_score"] and row["entered_score"] - deducted
        shown = row | {"late": late, "score": score}
        del shown["user_id" if anonymous else "anonymous_id"]
        if "group" not in include:
            del shown["group"]
        return shown | {"submission_comments": list(self.comments[row["user_id"]])}

    def _serve(self, request):
        self.requests.append(request.route)
        return self.fault(request, lambda: self._act(request))

    def _act(self, request):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            challenge = {"WWW-Authenticate": 'Bearer realm="canvas-lms"'}
            return 401, {"errors": [{"message": "Invalid access token."}]}, challenge
        with self._lock:
            return self._route(request, request.route.replace(ASSIGNMENT, "A"))

    def _route(self, request, route):
        include = request.fields.get("include[]", [])
        if route == "GET A":
            return 200, self.settings
        if route == "GET /api/v1/courses/1/users":
            return self._page(request, list(self.users.values()))
        if route == "GET /api/v1/courses/1/groups":
            members = defaultdict(list)
            for user, row in self.rows.items():
                members[row.get("moved_to", row["group"]["id"])].append({"id": user})
            groups = [
                {"id": g, "group_category_id": 3, "users": u} for g, u in members.items() if g
            ]
            return self._page(request, groups)
        if route == "GET /api/v1/courses/1/late_policy" and self.late_policy is not None:
            return 200, {"late_policy": {"late_submission_deduction_enabled": self.late_policy}}
        if route == "GET A/submissions":
            anonymous = "anonymize_user_id" in request.fields
            rows = [self._shown(row, anonymous, include) for row in self.rows.values()]
            return self._page(request, rows)
        if found := re.fullmatch(r"GET /files/(\d+)/download", route):
            return 302, b"", {"Location": f"{self.store.url}/{found[1]}"}
        if found := re.fullmatch(r"GET /api/v1/files/(\d+)/create_success", route):
            return 200, {"id": int(found[1])}
        if re.fullmatch(r"POST A/submissions/\d+/comments/files", route):
            return 200, {"upload_url": f"{self.store.url}/", "upload_params": {"key": "signed"}}
        if found := re.fullmatch(r"(GET|PUT) A/(anonymous_)?submissions/(\w+)", route):
            field = "anonymous_id" if found[2] else "user_id"
            row = next(row for row in self.rows.values() if str(row[field]) == found[3])
            if found[1] == "PUT":
                self._update(row, request.fields)
            return 200, self._shown(row, bool(found[2]), include)
        return 404, {"errors": [{"message": "The specified resource does not exist."}]}

    def _update(self, row, fields):
        def group(row):
            return row.get("moved_to", row["group"]["id"])

        for mark in fields.get("submission[posted_grade]", []):
            together = group(row) and not self.settings.get("grade_group_students_individually")
            others = [r for r in self.rows.values() if together and group(r) == group(row)]
            for each in [row, *(other for other in others if not other.get("excused"))]:
                each |= {"entered_score": float(mark), "excused": False, "grader_id": 1}
                each |= {"grade_matches_current_submission": True}
        for text in fields.get("comment[text_comment]", []):
            files = [int(number) for number in fields["comment[file_ids][]"]]
            comment = {"id": next(self._ids), "comment": text, "files": files}
            members = [user for user, r in self.rows.items() if group(r) == group(row)]
            if "comment[group_comment]" not in fields:
                members = members[:1] if self.comments_go_to_the_first_member else [row["user_id"]]
            for user in members:
                self.comments[user].append(comment)

    def _page(self, request, items):
        size = min(int(request.fields.get("per_page", [10])[0]), 50)
        page = int(request.fields.get("page", [1])[0])
        query = urlencode(request.fields | {"page": page + 1}, doseq=True)
        link = f'<{self.url}{urlsplit(request.path).path}?{query}>; rel="next"'
        headers = {"Link": link} if items[page * size :] else {}
        return 200, items[(page - 1) * size : page * size], headers

    def _serve_files(self, request):
        self.tokens_at_the_store += request.headers.get_all("Authorization", [])
        if request.command == "GET":
            content = self.files.get(int(request.path[1:]) if request.path[1:].isdecimal() else 0)
            return (404, b"") if content is None else (200, content)
        head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
        key, file = message_from_bytes(head + request.body).get_payload()
        if key.get_payload() != "signed":
            return 403, b""
        self.files[number := next(self._ids)] = file.get_payload(decode=True)
        if number % 2:
            return 201, {"id": number}
        return 301, b"", {"Location": f"{self.url}/api/v1/files/{number}/create_success"}
