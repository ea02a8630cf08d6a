//! What `kioku decisions` asks of the server.

use kioku_config::{DecisionBackend, Endpoint};
use kioku_decisions::Question;
use kioku_protocol::decisions::Status;
use kioku_protocol::{Code, Error, Result};
use serde_json::json;

use super::Asker;
use crate::Call;
use crate::models::Purpose;

/// Contacts nothing.
pub fn status(call: &Call) -> Result<Status> {
    let (config, settings) = (&call.config, &call.config.decisions);
    let endpoint = config.decision_endpoint(settings.backend, &call.services.home, &call.origin.env);
    let (model, address) = match &endpoint {
        Ok(Endpoint::Model) => (config.roles.check.clone(), None),
        Ok(Endpoint::Laya(socket)) => (None, Some(socket.display().to_string())),
        Ok(other) => other.service().map(|service| (service.model.clone(), service.url.to_string())).unzip(),
        Err(_) => (None, None),
    };
    Ok(Status {
        backend: settings.backend.to_string(),
        model,
        address,
        problem: endpoint.err().filter(|_| settings.backend != DecisionBackend::Off),
        uses: serde_json::from_value(json!(settings.uses)).map_err(Error::internal)?,
        model_choice: settings.model_choice.to_string(),
        routes: settings.routes.iter().map(|route| (route.name.clone(), route.model.clone())).collect(),
        recent: call.services.decisions.recent.lock().iter().cloned().collect(),
    })
}

/// Asks a question whose answer is known, whichever back end is selected.
pub async fn probe(call: &Call, backend: DecisionBackend) -> Result<()> {
    let options = [("green", "The light is green"), ("red", "The light is red")];
    let questions = [Question::choice("colour", "What colour is the traffic light?", options)];
    let asker = Asker::at(call, backend, Purpose("decision_probe"))?;
    let fault = match asker.ask(&json!("The traffic light is red."), &questions).await?.choice("colour") {
        Some("red") => return Ok(()),
        Some(_) => "gave the wrong answer to",
        None => "abstained on",
    };
    Err(Error::new(Code::Unverified, format!("`{backend}` {fault} a question whose answer is plain"))
        .hint("Check that it serves the model that you meant."))
}
