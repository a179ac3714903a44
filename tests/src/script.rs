//! Macros for tests that need more than a list of steps: scripts, and flows with blocks.

use serde_json::{Value, json};

use crate::{Case, Outcome, Refrain};

impl Refrain {
    /// Shares native code with other tests and later runs, as the JavaScript engine and a Python
    /// component take many seconds to compile.
    pub fn share_compiled_code(&self) -> &Self {
        let shared = std::env::current_exe().unwrap().with_file_name("compiled-code");
        std::fs::create_dir_all(&shared).unwrap();
        let own = self.home().join("cache");
        if !own.is_symlink() {
            // It exists if the test has already run a flow.
            std::fs::remove_dir_all(&own).ok();
            std::os::unix::fs::symlink(shared, own).unwrap();
        }
        self
    }
}

impl Case {
    /// Writes a script that opens `/` and runs `body`, which starts on its line 3. `manifest` holds
    /// the keys besides the name and the base.
    pub fn write_script(&self, file: &str, manifest: Value, body: &str) -> &Self {
        let mut whole = json!({ "name": "script", "base": "{base}" });
        whole.as_object_mut().unwrap().extend(manifest.as_object().unwrap().clone());
        let script = format!(
            "export const manifest = {whole};
            export default async function ({{ page, params, secrets, expect, call, output, skip, log }}) {{ await page.goto('/');
            {body}\n}}"
        );
        self.refrain.share_compiled_code().write(file, self.site.fill_in(&script));
        self
    }

    #[track_caller]
    pub fn run_script(&self, manifest: Value, body: &str, options: &[&str]) -> Outcome {
        self.write_script("script.js", manifest, body)
            .refrain
            .run(&[&["script.js"], options].concat())
    }

    /// Writes a flow whose text, after its name and base, is `rest`.
    pub fn write_yaml(&self, file: &str, rest: &str) -> &Self {
        let name = file.trim_end_matches(".yaml");
        self.refrain.write(
            file,
            self.site.fill_in(&format!("refrain: 1\nname: {name}\nbase: {{base}}\n{rest}")),
        );
        self
    }

    #[track_caller]
    pub fn run_yaml(&self, rest: &str, options: &[&str]) -> Outcome {
        self.write_yaml("main.yaml", rest).refrain.run(&[&["main.yaml"], options].concat())
    }
}
