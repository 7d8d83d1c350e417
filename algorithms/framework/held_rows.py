"""The rows of a temporary layer or a database table, kept until the run has succeeded.

QGIS keeps a temporary layer in memory, and a large wall has millions of patches and crack lines.
So many rows go into a GeoPackage in QGIS's temporary folder, and the layer shows that.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from qgis.core import (
    QgsDataProvider,
    QgsFeature,
    QgsFeatureSink,
    QgsProcessingUtils,
    QgsVectorLayer,
)
from qgis.PyQt import sip

from ...core.base.job import Job
from ...core.base.staging import cannot_write
from ...core.base.tables import Table
from ...qgis_io.files import open_layer
from ...qgis_io.vector_writing import (
    BulkGeoPackage,
    LayerSchema,
    VectorFile,
    as_features,
    new_vector_file,
)

MOST_BYTES = 50_000_000  # in memory, for each layer
BYTES_PER_ROW = 1000  # about what QGIS needs for a feature, besides its points


class HeldRows:
    """Add tables, then `finish` or `abandon`, and then `fill` or `show_in` what QGIS has opened."""

    def __init__(self, name: str, schema: LayerSchema, job: Job) -> None:
        self.schema = schema
        self._name = name
        self._job = job
        self._tables: list[Table] = []
        self._bytes = 0
        self._path: Path | None = None
        self._file: VectorFile | BulkGeoPackage | None = None

    @property
    def is_on_disk(self) -> bool:
        """Whether the rows were too many for memory."""
        return self._path is not None

    def add(self, table: Table) -> None:
        """Keep the table's rows."""
        if self._file:
            self._file.add(table)
            return
        self._bytes += BYTES_PER_ROW * len(table.rows) + sum(map(len, table.shapes or ()))
        if self._bytes <= MOST_BYTES:
            self._tables.append(_read_whole(table))
            return
        self._path = Path(QgsProcessingUtils.generateTempFilename(f"{self._name}.gpkg"))
        self._file = new_vector_file(self._path, self.schema, table, self._job)
        for each in (*self._tables, table):
            self._file.add(each)
        self._tables.clear()

    def finish(self) -> None:
        """Close and check the file, if there is one."""
        if self._file:
            self._file.finish()
            self._file = None

    def abandon(self) -> None:
        """Delete a file that is not finished."""
        if self._file:
            self._file.abandon()
            self._delete_file()

    def fill(self, sink: QgsFeatureSink) -> bool:
        """Hand all rows to a sink. Returns whether it took them."""
        is_taken = all(sink.addFeature(feature) for feature in self._features())
        self._delete_file()
        return is_taken and bool(sink.flushBuffer())

    def show_in(self, layer: QgsVectorLayer) -> None:
        """Have an empty temporary layer show the file. It keeps its id and its name."""
        layer.setDataSource(str(self._path), layer.name(), "ogr", QgsDataProvider.ProviderOptions())
        if not layer.isValid():
            raise cannot_write(Path(self._name))

    def _features(self) -> Iterator[QgsFeature]:
        for table in self._tables:
            yield from as_features(table, Job())  # it is too late to cancel
        if not self._path:
            return
        layer = open_layer(str(self._path), self._name, "ogr", with_style=False)
        if not layer.isValid():
            raise cannot_write(self._path)
        for stored in layer.getFeatures():
            feature = QgsFeature()
            feature.setAttributes([stored[name] for name in self.schema.columns])
            feature.setGeometry(stored.geometry())
            yield feature
        sip.delete(layer)

    def _delete_file(self) -> None:
        if self._path:
            with suppress(OSError):  # QGIS empties its temporary folder when it closes
                self._path.unlink()


def _read_whole(table: Table) -> Table:
    """The table with rows that no longer depend on an open file."""
    shapes = None if table.shapes is None else list(table.shapes)
    return replace(table, rows=list(table.rows), shapes=shapes)
