//! Which language server a caller gets for a file.

use std::path::Path;
use std::time::Duration;

use kioku_config::LanguageServer;
use kioku_lsp::{Definition, Launch};
use kioku_protocol::{Code, Error, Result};
use serde_json::{Value, json};

use crate::Call;

/// Of the servers for the file, the first that is installed, or else the first.
pub fn launch_for(call: &Call, path: &Path) -> Result<Option<Launch>> {
    let mut serving = definitions(call)?;
    serving.retain(|definition| definition.serves(path));
    let installed = serving.iter().position(|it| it.find(&call.actor.workspace, &call.origin.env).is_some());
    Ok(serving.into_iter().nth(installed.unwrap_or(0)).map(|definition| launch(call, definition)))
}

/// The servers, for `capabilities`. Starts none.
pub fn describe(call: &Call) -> Result<Value> {
    let describe = |definition| {
        let launch = launch(call, definition);
        let Definition { name, extensions, .. } = &launch.definition;
        json!({
            "name": name,
            "extensions": extensions,
            "installed": launch.definition.find(&call.actor.workspace, &launch.env).is_some(),
            "running": call.services.language_servers.is_running(&launch),
        })
    };
    Ok(definitions(call)?.into_iter().map(describe).collect())
}

fn launch(call: &Call, definition: Definition) -> Launch {
    let idle = Duration::from_secs(call.config.code.server_idle_s);
    Launch { definition, policy: call.actor.policy.clone(), env: call.command_env(), idle }
}

/// The user's, then the built-in ones that they have not named.
fn definitions(call: &Call) -> Result<Vec<Definition>> {
    let (mut all, mut built_in) = (Vec::new(), kioku_lsp::built_in());
    for (name, table) in &call.config.code.servers {
        let base = built_in.extract_if(.., |it| it.name == *name).next();
        if base.is_none() && table.extensions.is_none() {
            let names: Vec<_> = kioku_lsp::built_in().into_iter().map(|it| it.name).collect();
            let message = format!("[code.servers.{name}] is not a built-in server and has no `extensions`");
            return Err(Error::new(Code::Config, message)
                .hint(format!("Add them, as in extensions = [\"c\", \"h\"]. Built in: {}.", names.join(", "))));
        }
        if table.enabled != Some(false) {
            let base =
                base.unwrap_or_else(|| Definition { name: name.clone(), command: name.into(), ..Default::default() });
            all.push(overlay(base, table.clone(), call.actor.policy.user_home()));
        }
    }
    all.extend(built_in);
    Ok(all)
}

fn overlay(base: Definition, table: LanguageServer, user_home: &Path) -> Definition {
    let command = table.command.unwrap_or_else(|| base.command.clone());
    Definition {
        name: base.name,
        install: base.install.filter(|_| command == base.command),
        command: command.strip_prefix("~").map_or_else(|_| command.clone(), |rest| user_home.join(rest)),
        args: table.args.unwrap_or(base.args),
        extensions: table.extensions.unwrap_or(base.extensions),
        language_id: table.language_id,
        initialization_options: table.initialization_options.map_or(base.initialization_options, Value::Object),
        settings: table.settings.map_or(base.settings, Value::Object),
    }
}
