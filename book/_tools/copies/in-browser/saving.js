// Saves a file soon after each change. JupyterLab's own timer starts a save while the last is still under
// way, takes that one's file for someone else's, and then waits on its question about it.
const PAUSE = 500; // milliseconds

export function keepSaved(context, report) {
  const save = context.save.bind(context);
  let last = Promise.resolve(), timer, hasChanges = false;

  // Ctrl+S comes here too, so no two saves ever overlap.
  context.save = () => {
    const saving = last.then(async () => {
      clearTimeout(timer);
      timer = undefined;
      hasChanges = false;
      await save();
      if (hasChanges) context.model.dirty = true; // they were typed during the save
    });
    last = saving.catch(() => {});
    return saving;
  };

  const saveNow = () => context.isDisposed || context.save().then(
    () => report(""),
    () => report("Your last changes are not saved. Download your work."),
  );
  context.model.contentChanged.connect(() => {
    hasChanges = true;
    timer ??= setTimeout(saveNow, PAUSE);
  });
}
