//! A request that has been read to its end.

/// A GET, HEAD or POST request, with its whole body.
pub struct Request {
    /// False for GET and HEAD, which take the same routes.
    pub is_post: bool,
    /// The URL without its query. It is not percent-decoded.
    pub path: String,
    /// Empty if the request has none.
    pub body: Vec<u8>,
    pub(super) query: Vec<(String, String)>,
    /// The names are in lower case.
    pub(super) headers: Vec<(String, String)>,
}

impl Request {
    /// The first header called `name`, which must be given in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        first_value(&self.headers, name)
    }

    /// Whether a browser asks, for a page that it will show.
    pub fn wants_page(&self) -> bool {
        self.header("accept").is_some_and(|types| types.contains("text/html"))
    }

    /// The first query parameter called `name`, decoded.
    pub fn param(&self, name: &str) -> Option<&str> {
        first_value(&self.query, name)
    }

    /// The path, with its query if it has one.
    pub fn path_and_query(&self) -> String {
        if self.query.is_empty() {
            return self.path.clone();
        }
        let query =
            form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.query).finish();
        format!("{}?{query}", self.path)
    }

    /// The first cookie called `name`.
    pub fn cookie(&self, name: &str) -> Option<&str> {
        for cookie in self.header("cookie")?.split(';') {
            if let Some((key, value)) = cookie.trim().split_once('=')
                && key == name
            {
                return Some(value);
            }
        }
        None
    }
}

fn first_value<'a>(pairs: &'a [(String, String)], name: &str) -> Option<&'a str> {
    let (_, value) = pairs.iter().find(|(key, _)| key == name)?;
    Some(value)
}
