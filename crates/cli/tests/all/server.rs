//! A running `driftlearn serve` on loopback, and an ordinary client for it.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStderr, Command, Stdio};

use serde_json::Value;
use ureq::Agent;

use crate::common::Folder;

#[derive(Clone)]
pub struct Client {
    agent: Agent,
    /// Such as `127.0.0.1:4000`.
    pub address: String,
}

impl Client {
    /// The status and the body. One with a body is a POST of JSON, unless the headers say otherwise.
    pub fn send(
        &self,
        path: &str,
        headers: &[(&str, &str)],
        body: Option<&str>,
    ) -> Result<(u16, String), ureq::Error> {
        let method = if body.is_some() { "POST" } else { "GET" };
        let mut request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("http://{}{path}", self.address));
        if body.is_some() && headers.iter().all(|header| header.0 != "content-type") {
            request = request.header("content-type", "application/json");
        }
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        let mut response = match body {
            Some(body) => self.agent.run(request.body(body)?)?,
            None => self.agent.run(request.body(())?)?,
        };
        Ok((response.status().as_u16(), response.body_mut().read_to_string()?))
    }

    /// The answer to a request that must succeed.
    pub fn post(&self, path: &str, body: &Value) -> Value {
        let (status, answer) = self.send(path, &[], Some(&body.to_string())).unwrap();
        assert_eq!(status, 200, "{body}: {answer}");
        serde_json::from_str(&answer).unwrap()
    }

    pub fn get(&self, path: &str) -> String {
        let (status, answer) = self.send(path, &[], None).unwrap();
        assert_eq!(status, 200, "{path}: {answer}");
        answer
    }

    pub fn summary(&self) -> Value {
        serde_json::from_str(&self.get("/summary")).unwrap()
    }
}

/// It is killed when it is dropped.
pub struct Server {
    child: Child,
    errors: BufReader<ChildStderr>,
    pub client: Client,
}

impl Server {
    /// On the checkpoint `m`.
    pub fn start(folder: &Folder, flags: &str) -> Self {
        Self::of(
            folder.command(format!("serve --checkpoint m --listen 127.0.0.1:0 {flags}").trim_end()),
        )
    }

    pub fn of(mut command: Command) -> Self {
        let mut child =
            command.env_remove("DRIFTLEARN_TOKEN").stderr(Stdio::piped()).spawn().unwrap();
        let mut errors = BufReader::new(child.stderr.take().unwrap());
        let mut said = String::new();
        while !said.contains("listening on") {
            assert!(errors.read_line(&mut said).unwrap() > 0, "{said}");
        }
        let address = said.trim().rsplit_once("http://").unwrap().1.to_owned();
        let agent = Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        Self { child, errors, client: Client { agent, address } }
    }

    /// Sends SIGTERM, and gives the exit code and the rest of standard error.
    pub fn stop(mut self) -> (Option<i32>, String) {
        assert!(Command::new("kill").arg(self.child.id().to_string()).status().unwrap().success());
        let mut errors = String::new();
        self.errors.read_to_string(&mut errors).unwrap();
        (self.child.wait().unwrap().code(), errors)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
