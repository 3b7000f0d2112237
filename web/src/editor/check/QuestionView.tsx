import { type Outline, regionAround } from "../../ui/CropView";
import { QuestionPictures } from "../../ui/QuestionPictures";
import type { Editor } from "../editor";
import { sightingsOf } from "../guide/steps/question";
import type { Question } from "../model/types";
import type { Wanted } from "../video/pictureCache";
import type { Workspace } from "../workspace";

type QuestionCrop = Wanted & { outlines: Outline[] };

export function questionCrops(work: Workspace, question: Question): QuestionCrop[] {
  return sightingsOf(question)
    .map((sightings) => {
      const outlines = sightings.map(({ track: id, frame }) => {
        const track = work.track(id)!;
        return {
          box: work.shown(track)[frame]!.box,
          colour: work.trackNumbers.colour(id),
          name: work.name(track),
        };
      });
      const region = regionAround(
        outlines.map(({ box }) => box),
        work.job,
      );
      return { frame: sightings[0]!.frame, region, outlines };
    })
    .sort((a, b) => a.frame - b.frame);
}

export function QuestionView({ editor, crops }: { editor: Editor; crops: QuestionCrop[] }) {
  const { work, guide, pictures } = editor;
  const step = guide.step.value;
  const caption = (frame: number) => {
    const seconds = (frame - crops[0]!.frame) / work.job.rate;
    return `Frame ${frame}${seconds ? `, ${seconds.toFixed(1)} s later` : ""}`;
  };
  return (
    <section
      class="crops asking"
      aria-label="Question"
      data-question={step.kind === "question" && JSON.stringify(step.question)}
    >
      <h2>{guide.prompt.value?.title}</h2>
      <QuestionPictures
        crops={crops.map((crop) => ({ ...crop, picture: pictures.get(crop), caption: caption(crop.frame) }))}
      />
    </section>
  );
}
