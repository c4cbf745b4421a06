//! A model of a type that only the user's program knows.

use std::fmt;
use std::sync::{PoisonError, RwLock};

use serde::de::{DeserializeOwned, Error as _};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use stream::Classifier;

/// What the registry needs of a model besides its answers.
trait Storable: Classifier {
    fn boxed_clone(&self) -> Box<dyn Storable>;

    fn to_bytes(&self) -> Result<Vec<u8>, checkpoint::Error>;
}

impl<C: Classifier + Clone + Serialize + 'static> Storable for C {
    fn boxed_clone(&self) -> Box<dyn Storable> {
        Box::new(self.clone())
    }

    fn to_bytes(&self) -> Result<Vec<u8>, checkpoint::Error> {
        checkpoint::to_bytes(self)
    }
}

type Loader = fn(&[u8]) -> Result<Box<dyn Storable>, checkpoint::Error>;

/// How each name's model is read. Serde gives a reader no context, so this is global.
static LOADERS: RwLock<Vec<(&str, Loader)>> = RwLock::new(Vec::new());

pub(super) struct OwnModel {
    name: String,
    model: Box<dyn Storable>,
}

impl OwnModel {
    pub(super) fn new(name: &str, model: impl Classifier + Clone + Serialize + 'static) -> Self {
        Self { name: name.to_owned(), model: Box::new(model) }
    }

    /// Lets the stored models of this name be read as a `C`.
    pub(super) fn add_loader<C>(name: &'static str)
    where
        C: Classifier + Clone + Serialize + DeserializeOwned + 'static,
    {
        let load: Loader = |bytes| Ok(Box::new(checkpoint::from_bytes::<C>(bytes)?));
        LOADERS.write().unwrap_or_else(PoisonError::into_inner).push((name, load));
    }

    fn inner(&self) -> &dyn Classifier {
        &*self.model
    }

    fn inner_mut(&mut self) -> &mut dyn Classifier {
        &mut *self.model
    }
}

impl Classifier for OwnModel {
    stream::forward_classifier!(OwnModel::inner, OwnModel::inner_mut);
}

impl Clone for OwnModel {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), model: self.model.boxed_clone() }
    }
}

impl fmt::Debug for OwnModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "OwnModel({})", self.name)
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    name: String,
    #[serde(with = "stream::packed")]
    checkpoint: Vec<u8>,
}

impl Serialize for OwnModel {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let checkpoint = self.model.to_bytes().map_err(S::Error::custom)?;
        Stored { name: self.name.clone(), checkpoint }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for OwnModel {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored { name, checkpoint } = Stored::deserialize(deserializer)?;
        let loaders = LOADERS.read().unwrap_or_else(PoisonError::into_inner).clone();
        let Some((_, load)) = loaders.into_iter().find(|(known, _)| *known == name) else {
            return Err(D::Error::custom(format!("this program has no learner `{name}`")));
        };
        Ok(Self { name, model: load(&checkpoint).map_err(D::Error::custom)? })
    }
}
