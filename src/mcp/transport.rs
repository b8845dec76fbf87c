//! The stdio transport, with one addition: a critique counts as delivered only once it is written.
//!
//! The answer to a cancelled call is never written, so that call delivers nothing.

use std::{collections::HashMap, io, sync::Arc};

use parking_lot::Mutex;
use rmcp::{
    RoleServer,
    model::{JsonRpcMessage, RequestId},
    service::{RxJsonRpcMessage, TxJsonRpcMessage},
    transport::{Transport, async_rw::AsyncRwTransport},
};
use tokio::{
    io::{Stdin, Stdout, stdin, stdout},
    sync::{Mutex as AsyncMutex, SetOnce},
};

/// Marks something as delivered.
pub type Receipt = Box<dyn FnOnce() + Send>;

/// What the server and its transport share: the receipts of answers that are yet to be written.
#[derive(Default)]
pub struct PendingReceipts {
    receipts: Mutex<HashMap<RequestId, Receipt>>,
    /// Held from before an answer is written until its receipt has run.
    sending: AsyncMutex<()>,
    closed: SetOnce<()>,
}

impl PendingReceipts {
    /// Has `receipt` run once the answer to `request` is written.
    pub fn after_sending(&self, request: RequestId, receipt: Receipt) {
        self.receipts.lock().insert(request, receipt);
    }

    /// Waits for the answer that is being written, and for its receipt.
    ///
    /// A client can read an answer and call again before that answer's receipt has run. It would
    /// then be given the same critique twice.
    pub async fn settled(&self) {
        drop(self.sending.lock().await);
    }

    /// Ends when the host has gone.
    pub async fn closed(&self) {
        self.closed.wait().await;
    }
}

/// The standard input and output, as a transport.
pub struct Stdio {
    inner: AsyncRwTransport<RoleServer, Stdin, Stdout>,
    pending: Arc<PendingReceipts>,
}

impl Stdio {
    /// A transport that runs the receipts in `pending`.
    pub fn new(pending: Arc<PendingReceipts>) -> Self {
        Self { inner: AsyncRwTransport::new_server(stdin(), stdout()), pending }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let receipt = match &message {
            JsonRpcMessage::Response(answer) => self.pending.receipts.lock().remove(&answer.id),
            _ => None,
        };
        let pending = self.pending.clone();
        let write = self.inner.send(message);
        async move {
            let _sending = pending.sending.lock().await;
            write.await?;
            if let Some(receipt) = receipt {
                receipt();
            }
            Ok(())
        }
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        let message = self.inner.receive().await;
        if message.is_none() {
            // This fails only if it has been set already.
            let _ = self.pending.closed.set(());
        }
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        self.inner.close().await
    }
}
