import type { InputHTMLAttributes, VNode } from "preact";

type FieldProps = InputHTMLAttributes<HTMLInputElement> & { label: string; note?: string };

export function Field({ label, note, ...input }: FieldProps): VNode {
  return (
    <label class={input.type === "checkbox" ? "field check" : "field"}>
      <span>{label}</span>
      <input {...input} />
      {note && <small>{note}</small>}
    </label>
  );
}

interface SelectProps {
  label: string;
  name: string;
  /** Each value, with its title. */
  options: [value: string | number, title: string][];
  initial?: string | number;
  note?: string;
  onChange?: (value: string) => void;
}

export function Select({ label, name, options, initial, note, onChange }: SelectProps): VNode {
  return (
    <label class="field">
      <span>{label}</span>
      <select name={name} onChange={({ currentTarget }) => onChange?.(currentTarget.value)}>
        {options.map(([value, title]) => (
          <option key={value} value={value} selected={value === initial}>
            {title}
          </option>
        ))}
      </select>
      {note && <small>{note}</small>}
    </label>
  );
}
