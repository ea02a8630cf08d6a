//! Writing the draft in the user's own editor.

use std::io::Write;
use std::path::Path;
use std::process::Command;

use kioku_client::attachment;
use kioku_protocol::world::MAX_MESSAGE_BYTES;
use kioku_protocol::{Code, Error, Result};

use crate::app::App;

impl App {
    pub(super) fn open_editor(&mut self) {
        self.hand_to_editor(self.composer.draft.unfolded(), |app, edited| match edited {
            Ok(edited) => app.composer.set_text(edited.trim_end_matches(['\r', '\n'])),
            Err(error) => app.fail(&error),
        });
    }

    pub(crate) fn hand_to_editor(&mut self, text: String, then: impl FnOnce(&mut App, Result<String>) + 'static) {
        let env = &self.options.launcher.hello.env;
        let named = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| env.get(name)).find(|value| !value.is_empty());
        let editor = named.map_or("vi", String::as_str).to_owned();
        self.with_screen(move |app, screen| {
            then(app, screen.step_aside(|| edit(&editor, &text))?);
            Ok(())
        });
    }
}

fn edit(editor: &str, text: &str) -> Result<String> {
    let failed = |cause| Error::io("hand the draft to your editor", cause);
    let mut file = tempfile::Builder::new().prefix("kioku-").suffix(".md").tempfile().map_err(failed)?;
    file.write_all(text.as_bytes()).map_err(failed)?;
    // As for git, the variable is a piece of shell, such as `code --wait`.
    let mut command = Command::new("/bin/sh");
    let status = command.args(["-c", &format!("{editor} \"$1\""), "sh"]).arg(file.path()).status().map_err(failed)?;
    if !status.success() {
        return Err(Error::new(Code::Usage, format!("the draft is unchanged, since `{editor}` failed ({status})"))
            .hint("Set VISUAL or EDITOR to choose another editor."));
    }
    Ok(attachment::decode(&attachment::read(Path::new("."), file.path(), MAX_MESSAGE_BYTES)?))
}
