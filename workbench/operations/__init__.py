"""Each operation is one function of a workspace. The command line and the other faces only translate."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workbench.operations import adding as adding
    from workbench.operations import admission as admission
    from workbench.operations import auditing as auditing
    from workbench.operations import authoring as authoring
    from workbench.operations import backups as backups
    from workbench.operations import catalog as catalog
    from workbench.operations import checkout as checkout
    from workbench.operations import diffing as diffing
    from workbench.operations import doctor as doctor
    from workbench.operations import drift as drift
    from workbench.operations import granting as granting
    from workbench.operations import history as history
    from workbench.operations import improving as improving
    from workbench.operations import inspecting as inspecting
    from workbench.operations import lifecycle as lifecycle
    from workbench.operations import porting as porting
    from workbench.operations import pulling as pulling
    from workbench.operations import recording as recording
    from workbench.operations import releasing as releasing
    from workbench.operations import revising as revising
    from workbench.operations import running as running
    from workbench.operations import sampling as sampling
    from workbench.operations import sharing as sharing
    from workbench.operations import testing as testing
    from workbench.operations import tokens as tokens
    from workbench.operations import traces as traces
    from workbench.operations import verifying as verifying
