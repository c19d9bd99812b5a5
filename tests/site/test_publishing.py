"""The site with an address: served from a sub-path, to a reader who has installed nothing."""

import os
import shutil
import subprocess
import sys
import venv
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import nbformat
import pytest
from inspection import SITE, parsed

import lossbounds as lb

REPOSITORY = "https://github.com/owner/name"
CHAPTER = "book/paper/03-gaussian.html"


def build(folder, published):
    program = Path(sys.executable).with_name("jupyter-book")
    command = [program, "build", SITE.parents[1], "--path-output", folder, "-W", "-q"]
    environment = os.environ | {"PUBLISHED": published}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    shutil.copytree(SITE.parent, folder / "_build")  # so that no source is read again
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/_build/html/"
        build(folder, f"{address} {REPOSITORY}").check_returncode()
        yield folder / "_build/html"
        server.shutdown()


def own_links(site):
    links = parsed(site / CHAPTER).select(".materials a[href^=http], footer a[href^=http]")
    return {link.text: link["href"] for link in links}


def test_without_an_address_the_site_names_none():
    assert own_links(SITE) == {} and (SITE / ".nojekyll").exists()
    assert f"lossbounds {lb.__version__}" in parsed(SITE / CHAPTER).select("footer")[-2].text
    assert '"id": "install"' not in (SITE / "student/03-gaussian.ipynb").read_text("utf-8")


def test_with_an_address_a_page_leads_to_the_repository_and_to_colab(published):
    links = own_links(published)
    assert links.pop("Repository") == REPOSITORY
    assert links.pop("Report a fault on this page").startswith(f"{REPOSITORY}/issues/new?")
    branch, name = links.pop("Open in Colab").split("/github/owner/name/blob/")[1].split("/")
    workflow = (SITE.parents[1] / ".github/workflows/book.yml").read_text("utf-8")
    assert f"origin {branch}" in workflow and (published / "full" / name).exists() and not links


def test_a_lone_notebook_installs_what_it_lacks_once(published, tmp_path):
    venv.create(tmp_path, with_pip=True, symlinks=os.name != "nt")
    python = tmp_path / ("Scripts" if os.name == "nt" else "bin") / "python"
    notebook = nbformat.read(published / "student/03-gaussian.ipynb", 4)
    installer, *cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    environment = os.environ | {"PIP_COMPILE": "0", "MPLBACKEND": "agg"}

    def run(*sources):
        command = [python, "-c", "\n".join(sources)]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    subprocess.run([python, "-m", "pip", "install", "-q", "ipython"], env=environment, check=True)
    assert run(installer, *cells, "print(lb.__file__)").splitlines()[-1].startswith(str(tmp_path))
    assert run("import subprocess; del subprocess.run", installer) == ""


def test_a_bad_address_is_refused(tmp_path):
    result = build(tmp_path, "my.site/book")
    assert result.returncode and "PUBLISHED must be the site's address" in result.stderr
