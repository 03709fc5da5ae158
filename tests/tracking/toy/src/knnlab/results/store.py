"""The store without its tables, which saves each job the import of pandas."""


class Store:
    def __init__(self, root):
        self.root = root

    def source(self, path):
        return self.root / path

    def destination(self, path):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        return self.root / path

    def write(self, path, content):
        self.destination(path).write_bytes(content.encode() if type(content) is str else content)
