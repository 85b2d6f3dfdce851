/** Microsoft's AdventureWorks sales sample. Name its folder of CSV files with --data. */

export default {
  engine: "sqlite", // The dialect of the gold SQL.
  gateway: {
    allow: [
      "salesorderheader",
      "salesorderdetail",
      "salesterritory",
      "product",
      "productsubcategory",
      "productcategory",
      "salesreason",
      "salesorderheadersalesreason",
    ],
  },
  descriptions: {
    salesorderheader: "One row for each order, from 31 May to 24 December 2011",
    "salesorderheader.onlineorderflag":
      "'t' for an online order, 'f' for one through a salesperson",
    "salesorderheader.subtotal": "In dollars, before tax and freight",
    salesorderdetail: "One row for each line of an order. A few lines have no salesorderheader",
    "salesorderdetail.orderqty": "Units ordered",
    "salesterritory.territorygroup": "'North America', 'Europe' or 'Pacific'",
    product: "One row for each product, sold or not",
    salesorderheadersalesreason:
      "Links an order to each of its reasons, of which it may have several",
  },
  glossary: { sales: "the sum of salesorderheader.subtotal" },
  not_in_data: ["returns and refunds", "customers' names", "stock on hand"],
};
