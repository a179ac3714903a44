//! The `macros` and `sources` interfaces: what is packed into a macro besides its code.

use refrain_language::template::text_of;
use refrain_language::{Code, Error, Value, params, shorten};
use wasmtime::Result;
use wasmtime::component::Resource;

use super::bindings::refrain::browser::{macros, sources};
use super::execute;
use super::guest::{Guest, Outcome};
use super::invocation::unlisted;
use crate::call::{Call, Callee};

impl macros::Host for Guest {
    async fn call_macro(
        &mut self,
        name: String,
        given: Resource<Value>,
    ) -> Outcome<Resource<Value>> {
        let code = self.code.callees.get(&name).ok_or_else(|| unlisted("macro", &name))?.clone();
        let fields = self.table.get(&given)?.as_object().into_iter().flatten();
        let fields = fields.filter(|(_, value)| !value.is_null());
        let given: Vec<_> = fields.map(|(name, value)| (name.clone(), text_of(value))).collect();
        let within =
            |error: Error| Error { message: format!("in the macro `{name}`: {error}"), ..error };
        let params = match params::resolve(&code.manifest.params, &given) {
            Ok(params) => params,
            Err(error) => {
                return self.return_handle(Err(within(Error::new(Code::Macro, error.message))));
            }
        };
        self.call(Call::Enter(Callee { name: name.clone(), params: params.clone() }))
            .await
            .map(drop)?;
        let running: std::pin::Pin<Box<dyn Future<Output = _> + Send>> =
            Box::pin(execute(self.callee(&name, &code, params)));
        let result = match running.await {
            Err(error) if !error.code.is_catchable() => return Err(error.into()),
            result => result.map_err(within),
        };
        if result.is_ok() {
            self.trail.return_to(self.depth);
        }
        self.call(Call::Leave).await.map(drop)?;
        self.return_handle(result)
    }
}

impl sources::Host for Guest {
    fn resolve(&mut self, referrer: String, specifier: String) -> Result<Result<String, String>> {
        let path =
            self.code.script.as_ref().and_then(|script| script.resolve(&referrer, &specifier));
        Ok(path.ok_or_else(|| not_packed(&specifier)))
    }

    fn load(&mut self, path: String) -> Result<Result<String, String>> {
        let code = self.code.script.as_ref().and_then(|script| script.load(&path));
        Ok(code.map(str::to_owned).ok_or_else(|| not_packed(&path)))
    }
}

fn not_packed(path: &str) -> String {
    format!(
        "`{}` is not packed with the script; only a static `import` packs a module",
        shorten(path, 100)
    )
}
