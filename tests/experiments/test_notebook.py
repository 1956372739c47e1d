from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "studies.ipynb"


def test_the_notebook_is_stored_without_outputs_and_runs(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    NotebookClient(notebook, timeout=900, resources={"metadata": {"path": tmp_path}}).execute()
    for cell in cells[1:]:
        pictures = [output for output in cell.outputs if "image/png" in output.get("data", {})]
        assert cell.outputs and len(pictures) == cell.source.count("plot")
