//! Saving and forgetting a provider's key.

use kioku_config::Config;
use kioku_journal::blocking;
use kioku_ops::models::model_error;
use kioku_protocol::model::{Credential, GetLoginOptions, LogIn, LogOut, LoggedIn, LoggedOut, LoginOptions};
use kioku_protocol::{Code, Env, Error, Result};

use super::{Handle, Route, route};
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<GetLoginOptions>(), route::<LogIn>(), route::<LogOut>()]
}

impl Handle for GetLoginOptions {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<LoginOptions> {
        asked.config()?.login_options(&self.provider, &asked.env)
    }
}

impl Handle for LogIn {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<LoggedIn> {
        let (Self { provider, credential }, models) = (self, &asked.services().models);
        let (mut config, mut env) = (Config::clone(&*asked.config()?), Env::clone(&asked.env));
        let overridden_by = config.login_options(&provider, &env)?.overridden_by;
        // It is the new key that must be tried.
        for variable in config.key_variables() {
            env.remove(&variable);
        }
        let (any_model, mut check_failure) = (format!("{provider}/any"), None);
        let key = match credential {
            Credential::Key { key, check } => {
                config.try_key(&any_model, &key.0, &env)?;
                if check {
                    check_failure = models.list(&config, &env, &provider).await.err();
                }
                key.0
            }
            Credential::Code { code, verifier } => {
                // A hosted model resolves only with a key. This one is not sent.
                config.try_key(&any_model, "pending", &env)?;
                let model = models.choose(&config, &env, Some(&any_model)).await?.model;
                models.client.key_for_code(&model, &code.0, &verifier.0).await.map_err(model_error)?
            }
        };
        if let Some(refusal) = check_failure.take_if(|error| error.code == Code::ProviderAuth) {
            return Err(Error::new(refusal.code, format!("the key was not saved: {}", refusal.message))
                .hint("Copy the key again. If it is one that may not list models, add `--no-check`."));
        }
        let (home, name) = (asked.services().home.clone(), provider.clone());
        blocking(move || kioku_config::save_key(&home, &name, &key)).await??;
        crate::status::announce(asked.services());
        Ok(LoggedIn { provider, overridden_by, check_failure })
    }
}

impl Handle for LogOut {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<LoggedOut> {
        let (home, name) = (asked.services().home.clone(), self.provider.clone());
        let removed = blocking(move || kioku_config::forget_key(&home, &name)).await??;
        crate::status::announce(asked.services());
        let overridden_by = match asked.config().and_then(|config| config.login_options(&self.provider, &asked.env)) {
            Ok(options) => options.overridden_by,
            // A key may outlive its provider's table.
            Err(_) if removed => None,
            Err(error) => return Err(error),
        };
        Ok(LoggedOut { provider: self.provider, removed, overridden_by })
    }
}
