"""Markdown as a reader of GitHub sees it."""

import subprocess
from html.parser import HTMLParser


class Rendered(HTMLParser):
    """Markdown as GitHub's parser renders it."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.prose, self.cells, self.open = set(), "", [], []
        extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough"]
        self.feed(subprocess.run(["cmark-gfm", "--unsafe", *extensions], input=markdown, check=True,
                                 capture_output=True, encoding="utf-8").stdout)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.open.append(tag)
        if tag == "td":
            self.cells.append("")

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        if "td" in self.open:
            self.cells[-1] += data
        if "code" not in self.open:
            self.prose += data
