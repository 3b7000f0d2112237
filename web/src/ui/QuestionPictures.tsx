import { type CropProps, CropView } from "./CropView";

const SIDE = 560; // pixels

/** The crops that a question is about, side by side. */
export function QuestionPictures({ crops }: { crops: (CropProps & { caption: string })[] }) {
  return (
    <div class="question-pictures">
      {crops.map(({ caption, ...crop }) => (
        <figure>
          <CropView {...crop} side={SIDE} />
          <figcaption>{caption}</figcaption>
        </figure>
      ))}
    </div>
  );
}
