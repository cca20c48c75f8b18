"""Each operation is one function of a workspace, declared as registry.py describes. Interfaces only translate."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workbench.operations import activation as activation
    from workbench.operations import audits as audits
    from workbench.operations import cases as cases
    from workbench.operations import catalog as catalog
    from workbench.operations import diffs as diffs
    from workbench.operations import exports as exports
    from workbench.operations import folders as folders
    from workbench.operations import grants as grants
    from workbench.operations import maintenance as maintenance
    from workbench.operations import pins as pins
    from workbench.operations import revisions as revisions
    from workbench.operations import runs as runs
    from workbench.operations import shares as shares
    from workbench.operations import status as status
    from workbench.operations import tokens as tokens
    from workbench.operations import traces as traces
    from workbench.operations import versions as versions
