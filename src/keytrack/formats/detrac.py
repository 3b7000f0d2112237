"""UA-DETRAC's XML: sequence > frame[num, from 1] > target_list > target[id] > box, attribute, occlusion."""

from keytrack.domain.annotations import Header
from keytrack.formats.common.input_files import InputFile
from keytrack.formats.common.rows import Parsed, RowsBuilder
from keytrack.formats.common.xml_io import iter_children


def read(file: InputFile) -> Parsed:
    builder, regions = RowsBuilder(), 0
    for node in iter_children(file.text, "sequence"):
        if node.tag == "ignored_region":
            regions += len(node.children)
        for target in node.descendants("target") if node.tag == "frame" else ():
            box, about = target.child("box"), target.find_all("attribute")
            left, top, width, height = map(box.number, ("left", "top", "width", "height"))
            builder.add(
                target.line,
                ids=target.number("id"),
                frames=node.number("num"),
                boxes=(left, top, left + width, top + height),
                labels=about[0].string("vehicle_type", "vehicle") if about else "vehicle",
                occluded=bool(target.descendants("region_overlap")),
            )
    notes = [f"{regions} ignore regions were left out; keytrack videos set gives a video its own"]
    return Parsed(builder.build("line {}".format, frame_base=1), Header(), notes * bool(regions))
