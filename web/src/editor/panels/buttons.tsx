import type { Command } from "../commands/shortcuts";
import type { Editor } from "../editor";
import { Icon, type IconName } from "./Icon";

interface Props {
  icon: IconName;
  pressed?: boolean;
  disabled?: boolean;
}

export function IconButton(props: Props & { name: string; shortcut?: string; onClick: () => void }) {
  const { name, shortcut } = props;
  return (
    <button
      class="quiet square"
      aria-label={name}
      title={shortcut ? `${name} (${shortcut})` : name}
      aria-pressed={props.pressed}
      disabled={props.disabled}
      onClick={props.onClick}
    >
      <Icon name={props.icon} />
    </button>
  );
}

export function CommandButton({ editor, command, ...rest }: Props & { editor: Editor; command: Command }) {
  return (
    <IconButton
      {...rest}
      name={command.name}
      shortcut={command.keys[0]}
      onClick={() => editor.run(command)}
    />
  );
}
