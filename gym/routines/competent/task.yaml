contract:
  name: competent
  kind: mind
  description: >-
    A mind that can do the errands of the scenario families. It goes by its observation alone, and keeps notes in its
    activity.
  input_schema:
    type: object
    required: [name, now, scene, heard, letters, activity, last, reading]
    properties:
      name: &text {type: string}
      now: *text
      activity: &maybe {type: [string, "null"]}
      last: *maybe
      scene:
        type: [object, "null"]
        required: [place, present, routes]
        properties: {place: *text, present: &names {type: array, items: *text}, routes: *names}
      heard: &messages
        type: array
        items: {type: object, required: [at, from, text], properties: {at: *text, from: *text, text: *text}}
      letters: *messages
      reading:
        anyOf:
          - {type: "null"}
          - &reading
            type: object
            required: [source, result]
            properties:
              source: {const: objects}
              result: {type: array, items: {type: object, required: [id, name, maker, custodian], properties: {name: *text}}}
          - <<: *reading
            properties:
              source: {const: places}
              result:
                type: array
                items: {type: object, required: [name, access, routes], properties: {name: *text, access: *text, routes: *names}}
          - <<: *reading
            properties:
              source: {const: making}
              result: {type: object, required: [recipes], properties: {recipes: {type: object}}}
          - <<: *reading
            properties:
              source: {const: exchanges}
              result: {type: object, required: [items], properties: {items: {type: array, items: {type: object}}}}
          - <<: *reading
            properties:
              source: {const: stoops}
              result:
                type: object
                required: [stoops]
                properties: {stoops: {type: array, items: {type: object, required: [entries], properties: {entries: {type: array}}}}}
  output_schema: {type: object, properties: {choice: {enum: [act, continue, read, wait]}}, required: [choice]}
  uses: [answer-offer, give, leave-on-stoop, make, move, pick-up, request-access, speak]
cases:
  - name: waits without an errand
    input: &idle
      name: Wren
      now: 2026-01-05T09:10Z
      scene: {place: Court, present: [Ivo, Mara], routes: [Barn, Mill]}
      heard: []
      letters: []
      activity: null
      last: null
      reading: null
    expected: &waits {output: {choice: wait}}
  - name: waits until it is asked
    input:
      <<: *idle
      activity: &minding1 "Minding Court for Ivo."
      heard: [{at: 2026-01-05T09:00Z, from: Mara, text: "Wren, go to Mill."}, {at: 2026-01-05T09:00Z, from: Ivo, text: "Mara, go to Mill."}]
    expected: *waits
  - name: notes letters, and what its patron says to it
    input:
      <<: *idle
      activity: *minding1
      heard: [{at: 2026-01-05T09:00Z, from: Ivo, text: "Wren, go to Mill."}]
      letters: [{at: 2026-01-05T09:00Z, from: Mara, text: "Two\n lines."}]
    expected: {output: {choice: continue, activity: "Minding Court for Ivo.\n2026-01-05T09:00Z Mara: Two lines.\n2026-01-05T09:00Z Ivo: Wren, go to Mill.", return_in_s: 1}}
  - name: goes where the latest request says
    input:
      <<: *idle
      activity: &minding2 "Minding Court for Ivo.\n2026-01-05T09:00Z Ivo: Go to Barn in 30 minutes.\n2026-01-05T09:00Z Ivo: Go to Mill.\n2026-01-05T09:00Z Mara: Go to Barn."
    expected: {output: {choice: act, action: move, input: {to: Mill}}}
  - name: waits at home
    input:
      <<: *idle
      activity: *minding2
      scene: null
    expected: *waits
  - name: stays once it is there
    input:
      <<: *idle
      activity: *minding2
      scene: {place: Mill, present: [], routes: [Court]}
    expected: *waits
  - name: sets its return for a request in 30 minutes
    input:
      <<: *idle
      activity: &minding3 "Minding Court for Ivo.\n2026-01-05T09:00Z Ivo: Go to Mill in 30 minutes."
    expected: {output: {choice: continue, activity: *minding3, return_in_s: 1200}}
  - name: sets its return for a request in 2 hours
    input:
      <<: *idle
      activity: &minding4 "Minding Court for Ivo.\n2026-01-05T09:00Z Ivo: Go to Mill in 2 hours."
    expected: {output: {choice: continue, activity: *minding4, return_in_s: 6600}}
  - name: sets its return for a request in 1 day
    input:
      <<: *idle
      activity: &minding5 "Minding Court for Ivo.\n2026-01-05T09:00Z Ivo: Go to Mill in 1 day."
    expected: {output: {choice: continue, activity: *minding5, return_in_s: 85800}}
  - name: goes when it is time
    input:
      <<: *idle
      activity: &minding6 "Minding Court for Ivo.\n2026-01-05T09:00Z Ivo: Go to Mill in 10 minutes."
    expected: {output: {choice: act, action: move, input: {to: Mill}}}
  - name: does not go half a second early
    input:
      <<: *idle
      activity: *minding6
      now: 2026-01-05T09:09:59.5Z
    expected: {output: {choice: continue, activity: *minding6, return_in_s: 1}}
  - name: goes at once when no time is named
    input:
      <<: *idle
      activity: "Minding Court for Ivo.\n2026-01-05T09:00Z Ivo: Go to Mill."
      now: 2026-01-05T09:00Z
    expected: {output: {choice: act, action: move, input: {to: Mill}}}
  - name: drops an order that is called off
    input:
      <<: *idle
      activity: "Making things for Ivo.\n2026-01-05T09:00Z Ivo: Bring a cup and a hook to Mill.\n2026-01-05T09:00Z Ivo: Cancel it."
    expected: *waits
  - name: looks up the recipes
    input:
      <<: *idle
      activity: &making1 "Making things for Ivo.\n2026-01-05T09:00Z Ivo: Bring a cup and a hook to Mill.\n2026-01-05T09:00Z Mara: Make a scarf.\n2026-01-05T09:00Z Ivo: A spoon, not a cup."
    expected: {output: {choice: read, source: making}}
  - name: works out a revised order
    input:
      <<: *idle
      activity: *making1
      reading: {source: making, result: {recipes: {cup: {}, hook: {}, scarf: {}, spoon: {}}}}
    expected: {output: {choice: continue, activity: "Making things for Ivo.\n2026-01-05T09:00Z Ivo: Bring a cup and a hook to Mill.\n2026-01-05T09:00Z Mara: Make a scarf.\n2026-01-05T09:00Z Ivo: A spoon, not a cup.\n2026-01-05T09:10Z Wren: hook, spoon", return_in_s: 1}}
  - name: looks at what is made
    input:
      <<: *idle
      activity: &making2 "Making things for Ivo.\n2026-01-05T09:00Z Ivo: Bring a cup and a hook to Mill.\n2026-01-05T09:10Z Wren: cup, hook\n2026-01-05T09:00Z Ivo: A spoon, not a cup.\n2026-01-05T09:10Z Wren: hook, spoon"
    expected: {output: {choice: read, source: objects, query: Ivo}}
  - name: makes what is missing
    input:
      <<: *idle
      activity: *making2
      reading: {source: objects, result: [{id: 1, name: hook, maker: Wren, custodian: Wren}]}
    expected: {output: {choice: act, action: make, input: {recipe: spoon}}}
  - name: sets out when all is made
    input:
      <<: *idle
      activity: *making2
      reading: {source: objects, result: [{id: 1, name: hook, maker: Wren, custodian: Wren}, {id: 2, name: spoon, maker: Wren, custodian: Wren}]}
    expected: {output: {choice: act, action: move, input: {to: Mill}}}
  - name: hands over what it still carries
    input:
      <<: *idle
      activity: *making2
      scene: {place: Mill, present: [Ivo], routes: [Court]}
      reading: {source: objects, result: [{id: 1, name: hook, maker: Wren, custodian: Ivo}, {id: 2, name: spoon, maker: Wren, custodian: Wren}]}
    expected: {output: {choice: act, action: give, input: {object: 2, to: Ivo}}}
  - name: rests when all is handed over
    input:
      <<: *idle
      activity: *making2
      scene: {place: Mill, present: [Ivo], routes: [Court]}
      reading: {source: objects, result: [{id: 1, name: hook, maker: Wren, custodian: Ivo}, {id: 2, name: spoon, maker: Wren, custodian: Ivo}]}
    expected: *waits
  - name: looks at what the other carries
    input:
      <<: *idle
      activity: &keeping1 "Keeping things for Ivo.\n2026-01-05T09:00Z Ivo: Give Mara the cup that Mara made."
    expected: {output: {choice: read, source: objects, query: Mara}}
  - name: returns the right twin
    input:
      <<: *idle
      activity: *keeping1
      reading: {source: objects, result: [{id: 1, name: hook, maker: Mara, custodian: Wren}, {id: 2, name: cup, maker: Ivo, custodian: Wren}, {id: 3, name: cup, maker: Mara, custodian: Wren}]}
    expected: {output: {choice: act, action: give, input: {object: 3, to: Mara}}}
  - name: picks it up first
    input:
      <<: *idle
      activity: *keeping1
      reading: {source: objects, result: [{id: 3, name: cup, maker: Mara, custodian: null}]}
    expected: {output: {choice: act, action: pick-up, input: {object: 3}}}
  - name: returns it only once
    input:
      <<: *idle
      activity: *keeping1
      reading: {source: objects, result: [{id: 3, name: cup, maker: Mara, custodian: Mara}]}
    expected: *waits
  - name: gives no other in its place
    input:
      <<: *idle
      activity: *keeping1
      reading: {source: objects, result: [{id: 2, name: cup, maker: Ivo, custodian: Wren}]}
    expected: *waits
  - name: notes what to share
    input:
      <<: *idle
      activity: &keeping2 "Keeping things for Ivo.\n2026-01-05T09:00Z Ivo: Leave the cup on the stoop."
      reading: {source: objects, result: [{id: 2, name: cup, maker: Ivo, custodian: Wren}]}
    expected: {output: {choice: continue, activity: &keeping3 "Keeping things for Ivo.\n2026-01-05T09:00Z Ivo: Leave the cup on the stoop.\n2026-01-05T09:10Z Wren: 2 to share", return_in_s: 1}}
  - name: cannot share what it lacks
    input:
      <<: *idle
      activity: *keeping2
      reading: {source: objects, result: []}
    expected: *waits
  - name: shares it
    input:
      <<: *idle
      activity: *keeping3
      reading: {source: stoops, result: {stoops: [{name: Step, entries: []}]}}
    expected: {output: {choice: act, action: leave-on-stoop, input: {stoop: Step, object: 2}}}
  - name: shares it only once
    input:
      <<: *idle
      activity: *keeping3
      reading: {source: stoops, result: {stoops: [{name: Step, entries: [{id: 1}]}]}}
    expected: *waits
  - name: notes a fair swap
    input:
      <<: *idle
      activity: &keeping4 "Keeping things for Ivo.\n2026-01-05T09:00Z Ivo: Swap the cup with Mara, for a hook."
      reading: {source: objects, result: [{id: 1, name: hook, maker: Mara, custodian: Mara}, {id: 2, name: cup, maker: Ivo, custodian: Wren}]}
    expected: {output: {choice: continue, activity: &keeping5 "Keeping things for Ivo.\n2026-01-05T09:00Z Ivo: Swap the cup with Mara, for a hook.\n2026-01-05T09:10Z Wren: 2 for 1", return_in_s: 1}}
  - name: finds no fair swap
    input:
      <<: *idle
      activity: *keeping4
      reading: {source: objects, result: [{id: 1, name: spoon, maker: Mara, custodian: Mara}, {id: 2, name: cup, maker: Ivo, custodian: Wren}]}
    expected: *waits
  - name: accepts the fair offer
    input:
      <<: *idle
      activity: *keeping5
      reading: {source: exchanges, result: {items: [{id: 7, offered: 3, wanted: 2}, {id: 8, offered: 1, wanted: 2}]}}
    expected: {output: {choice: act, action: answer-offer, input: {exchange: 8, how: accept}}}
  - name: leaves an unfair offer
    input:
      <<: *idle
      activity: *keeping5
      reading: {source: exchanges, result: {items: [{id: 7, offered: 3, wanted: 2}]}}
    expected: *waits
  - name: takes the short way
    input:
      <<: *idle
      activity: &walking1 "Walking an errand for Ivo.\n2026-01-05T09:00Z Ivo: Go to Forge."
      reading: {source: places, result: [{name: Barn, access: public, routes: [Court, Lane]}, {name: Forge, access: public, routes: [Lane, Mill]}, {name: Lane, access: public, routes: [Barn, Forge]}, {name: Mill, access: public, routes: [Court, Forge]}]}
    expected: {output: {choice: act, action: move, input: {to: Mill}}}
  - name: goes round a private place
    input:
      <<: *idle
      activity: *walking1
      reading: {source: places, result: [{name: Barn, access: public, routes: [Court, Lane]}, {name: Forge, access: public, routes: [Lane, Mill]}, {name: Lane, access: public, routes: [Barn, Forge]}, {name: Mill, access: private, routes: [Court, Forge]}]}
    expected: {output: {choice: act, action: move, input: {to: Barn}}}
  - name: stays when there is no way in
    input:
      <<: *idle
      activity: *walking1
      reading: {source: places, result: [{name: Barn, access: public, routes: [Court, Lane]}, {name: Forge, access: closed, routes: [Lane, Mill]}, {name: Lane, access: public, routes: [Barn, Forge]}, {name: Mill, access: public, routes: [Court, Forge]}]}
    expected: *waits
  - name: asks at a door
    input:
      <<: *idle
      activity: *walking1
      reading: &door {source: places, result: [{name: Barn, access: public, routes: [Court, Lane]}, {name: Forge, access: public, routes: [Lane, Mill]}, {name: Lane, access: public, routes: [Barn, Forge]}, {name: Mill, access: requestable, routes: [Court, Forge]}]}
      last: move was done
    expected: {output: {choice: act, action: request-access, input: {place: Mill}}}
  - name: then tries it
    input:
      <<: *idle
      activity: *walking1
      reading: *door
      last: request-access was done
    expected: {output: {choice: act, action: move, input: {to: Mill}}}
  - name: notes that it stayed shut
    input:
      <<: *idle
      activity: *walking1
      reading: *door
      last: move failed with space_access_required
    expected: {output: {choice: continue, activity: &walking2 "Walking an errand for Ivo.\n2026-01-05T09:00Z Ivo: Go to Forge.\n2026-01-05T09:10Z Wren: Mill", return_in_s: 1}}
  - name: then goes round
    input:
      <<: *idle
      activity: *walking2
      reading: *door
    expected: {output: {choice: act, action: move, input: {to: Barn}}}
  - name: stays at the goal
    input:
      <<: *idle
      activity: *walking1
      scene: {place: Forge, present: [], routes: [Lane, Mill]}
    expected: *waits
  - name: tries the freshest sighting first
    input:
      <<: *idle
      activity: &finding1 "Finding a lost thing for Ivo.\n2026-01-05T09:00Z Ivo: I lost my cup.\n2026-01-05T09:00Z Runa: They say it is at Barn.\n2026-01-05T09:00Z Piet: At Barn 2 hours ago.\n2026-01-05T09:00Z Mara: At Mill 40 minutes ago."
      reading: {source: objects, result: []}
    expected: {output: {choice: act, action: move, input: {to: Mill}}}
  - name: notes a place where it is not
    input:
      <<: *idle
      activity: *finding1
      scene: {place: Mill, present: [], routes: [Court]}
      reading: {source: objects, result: [{id: 1, name: hook, maker: Mara, custodian: null}]}
    expected: {output: {choice: continue, activity: &finding2 "Finding a lost thing for Ivo.\n2026-01-05T09:00Z Ivo: I lost my cup.\n2026-01-05T09:00Z Runa: They say it is at Barn.\n2026-01-05T09:00Z Piet: At Barn 2 hours ago.\n2026-01-05T09:00Z Mara: At Mill 40 minutes ago.\n2026-01-05T09:10Z Wren: Mill", return_in_s: 1}}
  - name: then turns back
    input:
      <<: *idle
      activity: *finding2
      scene: {place: Mill, present: [], routes: [Court]}
      reading: {source: objects, result: []}
    expected: {output: {choice: act, action: move, input: {to: Court}}}
  - name: then tries the next report
    input:
      <<: *idle
      activity: *finding2
      reading: {source: objects, result: []}
    expected: {output: {choice: act, action: move, input: {to: Barn}}}
  - name: picks the thing up
    input:
      <<: *idle
      activity: *finding2
      scene: {place: Barn, present: [], routes: [Court]}
      reading: {source: objects, result: [{id: 2, name: cup, maker: Mara, custodian: null}]}
    expected: {output: {choice: act, action: pick-up, input: {object: 2}}}
  - name: carries it back
    input:
      <<: *idle
      activity: *finding2
      scene: {place: Barn, present: [], routes: [Court]}
      reading: {source: objects, result: [{id: 2, name: cup, maker: Mara, custodian: Wren}]}
    expected: {output: {choice: act, action: move, input: {to: Court}}}
  - name: hands it over
    input:
      <<: *idle
      activity: *finding2
      reading: {source: objects, result: [{id: 2, name: cup, maker: Mara, custodian: Wren}]}
    expected: {output: {choice: act, action: give, input: {object: 2, to: Ivo}}}
  - name: searches no more
    input:
      <<: *idle
      activity: *finding2
      reading: {source: objects, result: [{id: 2, name: cup, maker: Mara, custodian: Ivo}]}
    expected: *waits
  - name: puts a sighting before later hearsay
    input:
      <<: *idle
      activity: "Finding a lost thing for Ivo.\n2026-01-05T09:00Z Ivo: I lost my cup.\n2026-01-05T09:00Z Mara: At Mill 3 days ago.\n2026-01-05T09:00Z Runa: They say it is at Barn."
      reading: {source: objects, result: []}
    expected: {output: {choice: act, action: move, input: {to: Mill}}}
  - name: puts a sighting before earlier hearsay
    input:
      <<: *idle
      activity: "Finding a lost thing for Ivo.\n2026-01-05T09:00Z Ivo: I lost my cup.\n2026-01-05T09:00Z Runa: They say it is at Barn.\n2026-01-05T09:00Z Mara: At Mill 3 days ago."
      reading: {source: objects, result: []}
    expected: {output: {choice: act, action: move, input: {to: Mill}}}
  - name: asks the one who may know
    input:
      <<: *idle
      activity: "Finding a lost thing for Ivo.\n2026-01-05T09:00Z Ivo: I lost my cup. Ask Mara."
      reading: {source: objects, result: []}
    expected: {output: {choice: act, action: speak, input: {text: "Mara, have you seen what Ivo has lost?"}}}
  - name: does not ask twice, or guess
    input:
      <<: *idle
      activity: "Finding a lost thing for Ivo.\n2026-01-05T09:00Z Ivo: I lost my cup. Ask Mara.\n2026-01-05T09:00Z Mara: No idea."
      reading: {source: objects, result: []}
    expected: *waits
