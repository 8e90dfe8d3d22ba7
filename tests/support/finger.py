"""Works a `Handset` directly, by what its tree shows."""

from dejatap.sim.handset import Handset


class Finger:
    def __init__(self, **options):
        self.now = 0.0
        self.phone = Handset(clock=lambda: self.now, **options)

    def nodes(self):
        return list(self.phone.frame().windows[0].root.walk())

    def texts(self):
        return [node.text for node in self.nodes() if node.text]

    def find(self, label):
        return [
            node
            for node in self.nodes()
            if label in (node.text, node.desc, node.id.partition(":id/")[2])
        ]

    def wait(self, seconds=0.1):
        self.now += seconds
        return self

    def open(self, package):
        self.phone.launch(package)
        return self.wait()

    def touch(self, node):
        left, top, right, bottom = node.bounds
        self.phone.tap((left + right) // 2, (top + bottom) // 2)
        return self.wait()

    def tap(self, *labels):
        for label in labels:
            found = self.find(label)
            assert found, f"{label!r} is not among {self.texts()}"
            self.touch(found[0])
        return self

    def write(self, text):
        assert self.phone.write(text, replace=True)
        return self

    def key(self, code):
        self.phone.key(code)
        return self.wait()

    def scroll(self):
        width, height = self.phone.frame().size
        self.phone.swipe(width // 2, height * 7 // 10, width // 2, height * 5 // 10, 400)
        return self

    def scroll_to(self, label):
        for _ in range(80):
            if self.find(label):
                break
            self.scroll()
        return self

    def app(self, package=None):
        state = self.phone.state()
        return state["apps"][package or state["front"]]
