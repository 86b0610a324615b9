"""`demo` and `init`: for someone who has no knowledge base yet."""

from typing import Annotated

import typer

from spek_tui.cli.options import DryRun
from spek_tui.cli.terminal import emit, open_app, tell
from spek_tui.cli.writing import apply, review
from spek_tui.demo import scratch_demo
from spek_tui.markdown.text import one_line
from spek_tui.project import LAYOUTS, Project, existing_folder, init_root, plan_init

commands = typer.Typer()


@commands.command()
def demo() -> int:
    """Try the app on a sample knowledge base.

    The sample is a scratch copy: change whatever you like. It is removed when you quit.
    """
    with scratch_demo() as root:
        return open_app(str(root))


@commands.command()
def init(
    context: typer.Context,
    layout: Annotated[
        str,
        typer.Option(
            metavar="NAME", help=f"The kind of base: {', '.join(kind.name for kind in LAYOUTS)}."
        ),
    ] = LAYOUTS[0].name,
    dry_run: DryRun = False,
) -> None:
    """Create a knowledge base, or the files that one lacks.

    It goes at the root of the existing project, else of the git repository, else in the working
    directory. Nothing is overwritten, so it is safe to repeat.
    """
    project = Project.at(init_root(existing_folder(context.obj)))
    change = plan_init(project.root, layout)
    if not change:
        emit(one_line(f"The knowledge base in {project.root} is already set up."))
    elif dry_run:
        review(project, change, dry_run=True)
    else:
        apply(project, change)
        emit("\n".join(f"created {one_line(project.label(file))}" for file in change.files))
        tell(f"The knowledge base in {project.root} is ready. Run `spek-tui` to open it.")
