"""Sentences from public bug reports, with the allowed numbers of pros and cons, and the flags. Never train on them."""

SOME, ANY = range(1, 4), range(4)
REPORTED_SENTENCES = [
    ("Nothing to add", [0], [0], set()),
    (
        "The screen is bright, the keyboard is mushy, the battery is excellent and the speakers are tinny.",
        [2],
        [2],
        set(),
    ),
    ("Pros: price, size. Cons: battery, noise.", [2], [2], set()),
    ("Pros:\n- price\n- size\nCons:\n- battery\n- noise", [2], [2], set()),
    ("Battery 1/5. Camera 2/10.", [0], [2], set()),
    ("Sound quality 👎", [0], [1], set()),
    ("Nobody in my house likes the taste.", [0], SOME, set()),
    ("The screen is anything but bright.", [0], SOME, set()),
    ("The app used to be great.", [0], SOME, set()),
    ("The zipper worked perfectly for two days.", [0], SOME, set()),
    ("The app used to crash all the time, but the update fixed it.", ANY, [0], set()),
    ("I was worried it would be loud, but it is not.", SOME, [0], set()),
    ("This would be a perfect kettle if the lid closed.", [0], SOME, {"wish"}),
    ("The graphics are sick.", SOME, [0], set()),
    ("My old kettle rusted in a month. This one is spotless.", ANY, [0], {"rival"}),
    ("It went up in FLAMES!", [0], SOME, {"harm"}),
    ("This microwave blew up!", [0], SOME, {"harm"}),
]
