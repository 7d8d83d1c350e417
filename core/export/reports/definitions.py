"""What the vocabulary's terms for decay mean, in this project's own words.

They say what is seen, for a reader who is no conservator. They quote no standard.
"""

from __future__ import annotations

from ...base.messages import tr, translatable
from ...legend.vocabulary import NEUTRAL, phrase_ids

DEFINITIONS = {  # by the ids of vocabularies.csv
    "crack": translatable("A narrow break along which the material has parted."),
    "deformation": translatable("A part that has bowed, bulged or twisted without breaking."),
    "blistering": translatable("The outer skin has lifted into domes that are hollow underneath."),
    "bursting": translatable(
        "A crater where pressure from within, as of rusting iron, has pushed a piece out."
    ),
    "delamination": translatable("Layered stone is splitting into sheets along its own layers."),
    "disintegration": translatable(
        "The material has lost its cohesion, and sheds grains or crumbs when touched."
    ),
    "fragmentation": translatable("A block has broken into pieces that are each still firm."),
    "peeling": translatable("A very thin skin or coating is curling away from the surface."),
    "scaling": translatable(
        "Scales or plates are coming away parallel to the surface, "
        "whatever the layers of the stone."
    ),
    "spalling": translatable("Pieces have broken off the face or the edges, and left a scar."),
    "detachment": translatable(
        "A layer has parted from what carries it. It may still be in place, or partly have fallen."
    ),
    "alveolization": translatable("The surface is hollowed into many cavities, like a honeycomb."),
    "erosion": translatable("The surface has worn back, and edges and details are rounded."),
    "mechanical_damage": translatable("Material was lost through a blow, a cut or a scratch."),
    "microkarst": translatable("Water has dissolved a network of small grooves into the stone."),
    "missing_part": translatable("A piece that belonged to the work is no longer there."),
    "perforation": translatable("Holes, made by tools or animals, that go deep into the material."),
    "pitting": translatable("Many tiny, shallow pits that lie apart from each other."),
    "differential_erosion": translatable(
        "Softer parts have worn back faster than harder ones, which now stand out."
    ),
    "lacuna": translatable(
        "A gap in the paint, plaster or other facing, in which the layer beneath is seen."
    ),
    "crust": translatable(
        "A hard, altered outer layer that clings to the material and can take it along as it falls."
    ),
    "black_crust": translatable(
        "A dark crust, usually of gypsum and soot, that grows where rain does not wash the wall."
    ),
    "deposit": translatable("Foreign matter, such as dust or droppings, lies on the surface."),
    "discolouration": translatable("The material has changed its hue, lightness or saturation."),
    "efflorescence": translatable(
        "Salts have crystallized on the surface as a pale powder or fluff, where moisture dried."
    ),
    "encrustation": translatable(
        "A hard mineral layer, such as lime, that seeping water has left on the surface."
    ),
    "film": translatable("A thin, continuous coating, often left by an earlier treatment."),
    "glossy_aspect": translatable("The surface has become shiny, through rubbing or a coating."),
    "graffiti": translatable("Writing or pictures, painted or scratched on without permission."),
    "soiling": translatable("A very thin layer of dirt that dulls or darkens the surface."),
    "subflorescence": translatable(
        "Salts have crystallized just under the surface, and show where it has come away."
    ),
    "runoff": translatable("Streaks, light or dark, that water has left as it ran down the wall."),
    "rising_damp": translatable(
        "Moisture drawn up from the ground, which often ends in a tidemark of salts."
    ),
    "stain": translatable(
        "A limited area that a foreign substance, such as rust or oil, has coloured."
    ),
    "alga": translatable("A green, red or dark veil of microscopic growth on a damp surface."),
    "lichen": translatable(
        "Crusty or leafy growth in rounded patches, which clings tightly to the surface."
    ),
    "moss": translatable(
        "Small, soft cushions of green or brown growth, which keep the surface damp."
    ),
    "mould": translatable("Spots or a fine down of fungi, on a surface that stays damp."),
    "plant": translatable("Grasses, climbers or shrubs that root in the wall or cling to it."),
    "biological_colonization": translatable(
        "Living growth of any kind, such as algae, lichens, moss or plants."
    ),
    "biofilm": translatable("A thin, even and often green layer of micro-organisms."),
    "craquelure": translatable("A network of fine cracks in the paint or another thin layer."),
    "flaking": translatable("The paint has lifted in small flakes, which can fall."),
    "powdering": translatable("The paint has lost its binder, and comes off as a powder."),
    "abrasion": translatable("Rubbing has thinned the surface, so that what is beneath shows."),
    "keying": translatable("Holes that were hacked into the surface to give new plaster a hold."),
    "darkening": translatable("The surface has become darker than it was made."),
    "pigment_alteration": translatable("A pigment has changed chemically, and so has its colour."),
    "fill": translatable("Material with which an earlier repair has closed a loss."),
    "retouching": translatable("Paint that was added later, within a loss or over the original."),
    "open_joint": translatable("A joint whose mortar has fallen out or worn far back."),
    "rot": translatable("The material, most often wood, has gone soft and is falling apart."),
}


def definition_of(name: str) -> str:
    """What a class of this name is. Empty unless the name says no more than one term does.

    >>> definition_of("Riss 2") == DEFINITIONS["crack"], definition_of("loss of mortar")
    (True, '')
    """
    ids = set(phrase_ids(name)) - {NEUTRAL}
    if len(ids) != 1:
        return ""
    return tr(DEFINITIONS.get(ids.pop() or "", ""))
