// A searchable picker. The select that it stands for stays in the form, and would be read out as a second control.
export class Picker extends TomSelect {
  constructor(select, settings) {
    super(select, settings);
    select.setAttribute("aria-hidden", "true");
  }
}
