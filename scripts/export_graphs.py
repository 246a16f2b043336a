"""Export the shipped models' ONNX graphs to assets/graphs, so that running them needs no torch."""

from reviewsift.models.graphs import SHIPPED_GRAPHS, export_source, list_shipped_sources
from reviewsift.settings import get_resource_path


def main() -> None:
    (directory := get_resource_path(SHIPPED_GRAPHS)).mkdir(exist_ok=True)
    sources = {directory / source.file_name: source for source in list_shipped_sources()}
    for path in set(directory.iterdir()) - sources.keys():
        path.unlink()
    for path, source in sources.items():
        if not path.exists():
            path.write_bytes(export_source(source, source.read_parameters()).serialize())
            print(f"Wrote {path.name} for {source.model_directory or source.base}")


if __name__ == "__main__":
    main()
