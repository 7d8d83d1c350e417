"""A report's web page as its reader sees it, read with Python's own HTML parser."""

from html.parser import HTMLParser


class Page(HTMLParser):
    """`headings` and `texts` in their order, `tables` as rows of cells, and each element's tag."""

    def __init__(self, path):
        super().__init__()
        self.source = path.read_text(encoding="utf-8")
        self.tags = []
        self.headings = []
        self.texts = []
        self.tables = []
        self._open = None
        self.feed(self.source[self.source.index("<body>") :])

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        if tag == "table":
            self.tables.append([])
        elif tag == "tr":
            self.tables[-1].append([])
        elif tag in ("td", "th", "h2"):
            self._open = self.headings if tag == "h2" else self.tables[-1][-1]
            self._open.append("")

    def handle_endtag(self, tag):
        if tag in ("td", "th", "h2"):
            self._open = None

    def handle_data(self, data):
        text = data.replace("\u00a0", " ")
        self.texts.append(text)
        if self._open is not None:
            self._open[-1] += text

    @property
    def text(self):
        return "\n".join(self.texts)

    def rows(self, *titles):
        """The rows, by the columns' titles, of each table that has all these titles."""
        return [
            dict(zip(header, row))
            for header, *rows in self.tables
            if set(titles) <= set(header)
            for row in rows
        ]

    def column(self, label_title, title):
        """One column's cells, by those of another."""
        return {row[label_title]: row[title] for row in self.rows(label_title, title)}

    def headline(self, words):
        """The large figure above these words."""
        return self.texts[self.texts.index(words) - 1]
