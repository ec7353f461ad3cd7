"""The tables that a night's story is drawn from. No trouble hints at a virtue, since the theme is secret."""

TROUBLES = (
    "the ration office has started docking bread for humming",
    "the new draft list is out, and one name is on it twice",
    "every home must now keep its wireless on all night",
    "a reward is posted for reporting a neighbor who smiles too much",
    "letters from the front have begun arriving in one and the same handwriting",
    "the curfew has moved to an hour before the factories let out",
    "the school is teaching that there was never a time before the war",
    "inspectors are collecting anything with strings, reeds or a skin",
    "a whole street is to be cleared to make room for a loudspeaker tower",
    "travel passes are void, and half of every family is across the river",
    "the clinic now treats only those who can recite the day's bulletin",
    "the power is cut each night to feed the searchlights",
    "a soldier has come home without leave, and is sleeping in the coal shed",
    "weddings have been declared a waste of the nation's time",
    "the old songs are being reissued with new words",
    "a leaflet for the last rave has turned up on a magistrate's desk",
    "the factory quota has doubled, and the slowest shift will be sent north",
    "all bright cloth must be handed in to be dyed gray",
    "the water is rationed by a loyalty score that nobody is allowed to see",
    "someone has painted a chrysanthemum on the barracks, and the block will pay for it",
)

PEOPLE = (
    "Odile the tram driver",
    "Bao the night baker",
    "Ferran the censor's clerk",
    "Imke the field nurse",
    "Tavi the bicycle courier",
    "Noor the piano tuner",
    "Kasimir the lamplighter",
    "Yuna the shell packer",
    "Dov the pigeon keeper",
    "Marisol the schoolteacher",
    "Anselm the retired sergeant",
    "Priya the switchboard operator",
    "Lio the sign painter",
    "Wren the scrap diver",
    "Hideko the ferry pilot",
    "Osric the bulletin reader",
    "Zadie the cobbler",
    "Matteo the new recruit",
    "Sunniva the beekeeper",
    "Jomo the radio mender",
    "Ilse the queue warden",
    "Rafi the tea seller",
    "Thandi the welder",
    "Emeric the mapmaker",
)

BONDS = (
    "who share one room and one coat",
    "who have not spoken since the first winter of the war",
    "who were to be married in the spring",
    "who grew up on the same stairway",
    "who each owe the other a great deal",
    "who met on a dance floor and never admit it",
    "who are raising a neighbor's child between them",
    "who are cousins, and agree on nothing else",
    "who each suspect the other of informing",
    "who once played in the same band",
    "who hide the same crate of records",
    "who stand side by side in every queue",
)

PLACES = (
    "on the last tram before curfew",
    "in the back of a shuttered noodle shop",
    "under the dripping arches of the viaduct",
    "in the bread line, an hour before it opens",
    "on a rooftop, among the water tanks",
    "in a shelter, waiting for the all-clear",
    "at the checkpoint on the iron bridge",
    "in a laundry thick with steam",
    "behind the stalls of the night market",
    "in a library whose shelves have been emptied",
    "on the ferry steps at low tide",
    "in the factory canteen, between shifts",
    "in an allotment dug out of a crater",
    "in the waiting room of the permit office",
)

TURNS = (  # for the worse, when the World asks for another flip
    "A patrol turns the corner.",
    "An old grudge is dragged into it.",
    "A loudspeaker crackles, and begins to read out names.",
    "A neighbor has been listening all along.",
    "One of them starts packing a bag.",
    "The lights go out across the district.",
    "A crowd gathers, and takes sides.",
    "An official envelope arrives.",
    "It turns out that half of the story was a lie.",
    "The sirens start.",
    "Somebody offers an easy way out, at a price.",
)

DEEDS = (  # by virtue
    (
        "steps between them and the danger",
        "says aloud what nobody else dares to",
        "offers to take the blame",
        "tears the notice off the wall",
        "walks straight up to whoever is in charge",
        "refuses to move",
        "volunteers to go first",
    ),
    (
        "asks the one question that nobody has asked",
        "finds the gap in the regulation",
        "listens until the real quarrel comes out",
        "repeats their own words back to them, slowly",
        "remembers how this went the last time",
        "points out who gains from their fear",
        "sketches a plan on a record sleeve",
    ),
    (
        "shares out a week's rations",
        "sits down beside whoever is shaking",
        "offers a bed and asks no questions",
        "passes the headphones around",
        "makes tea for everyone, friend or not",
        "promises to come back tomorrow, and means it",
        "gets them laughing in spite of it all",
    ),
)

RELIEFS = (
    "Shoulders come down.",
    "For a moment nobody hears the loudspeakers.",
    "A hand is offered, and taken.",
    "Someone asks, very quietly, where the next party is.",
    "The danger passes on down the street.",
    "They find that they are on the same side.",
    "A foot starts tapping.",
)

SETBACKS = (
    "A door slams.",
    "Fear has the last word.",
    "They answer with a line from the bulletin.",
    "Nobody will meet anybody's eye.",
    "A name goes into a notebook.",
    "It was the right thing, said too late.",
    "The silence closes over again.",
)

SCARES = (  # that bring two DJs together
    "a fight has broken out at the door, loud enough to carry",
    "a dancer has recognized an off-duty inspector in the crowd",
    "a frightened regular is dialing the police",
    "the lookout has vanished, and so has the guest list",
    "two crews both claim the only generator",
    "a rumor of a raid is pushing everyone toward one narrow stair",
)

VENUES = (
    "a drained swimming bath",
    "the turbine hall of a dead power station",
    "a subway platform that is on no map",
    "the hold of a beached grain ship",
    "a glasshouse with blacked-out panes",
    "a salt mine, two hundred steps down",
    "a cinema with no roof",
    "an airship hangar",
    "the cellar of the Ministry's own print works",
    "a bell foundry",
    "a flooded parking garage, on rafts",
    "a mountain observatory",
)

CROWDS = (
    "stands in rows, out of habit",
    "keeps its coats on and watches the exits",
    "has come straight from a double shift",
    "mouths the evening bulletin without noticing",
    "flinches at the first kick drum",
    "has forgotten what to do with its arms",
    "waits for someone to give permission",
    "lines the walls, and leaves the floor bare",
    "whispers, even here",
)

FLOORS = (  # by how many cards were kept
    ("The floor empties.", "The Dark Message drowns the beat.", "Nobody moves."),
    ("A few heads nod.", "One dancer carries on alone.", "The front row sways."),
    ("The floor fills.", "Coats come off.", "Strangers grin at each other."),
    ("The whole room leaves the ground.", "Every hand is in the air.", "The walls sweat and sing."),
)
