"""The town's requests by verb. An effector calls one as `world.VERB`, and an episode's actor as `gym.VERB`."""

from typing import Any

from engine.protocol import access, exchanges, letters, making, objects, places, presence, speech, stoops, travel
from engine.protocol.messages import Command, Query

VERBS: dict[str, type[Command[Any] | Query[Any]]] = {
    "me": presence.Identify,
    "scene": presence.Look,
    "enter": presence.Enter,
    "leave": presence.Leave,
    "move": presence.Move,
    "towns": travel.ListDestinations,
    "depart": travel.Depart,
    "speak": speech.Speak,
    "write": letters.SendLetter,
    "places": places.ListPlaces,
    "open-place": places.OpenSubPlace,
    "carried": objects.ListCarried,
    "lying": objects.ListLying,
    "give": objects.Give,
    "put-down": objects.PutDown,
    "pick-up": objects.PickUp,
    "workshop": making.ViewWorkshop,
    "make": making.Make,
    "exchanges": exchanges.ListExchanges,
    "offer": exchanges.Offer,
    "accept": exchanges.Accept,
    "decline": exchanges.Decline,
    "cancel": exchanges.Cancel,
    "stoops": stoops.ViewStoops,
    "leave-on-stoop": stoops.LeaveOnStoop,
    "take": stoops.TakeFromStoop,
    "withdraw": stoops.WithdrawFromStoop,
    "admissions": access.ListAdmissions,
    "request-access": access.RequestAccess,
    "admit": access.Admit,
    "deny": access.Deny,
    "revoke": access.Revoke,
    "set-access": access.SetAccess,
}
